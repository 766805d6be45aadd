#include "kernels/model/account_settings.hpp"

#include <cmath>

namespace lockstep {

Step Step::of(double size) {
  constexpr double finest_scale = 1e18;
  Step step{std::round(size), 1};
  while (step.size() != size && step.scale < finest_scale) {
    step.scale *= 10;
    step.units = std::round(size * step.scale);
  }
  return step;
}

}  // namespace lockstep
