#include "base/option_name.hpp"

#include <algorithm>

namespace lockstep {
namespace {

OptionSpelling& spelling_in_use() {
  static OptionSpelling spelling = flag_of;
  return spelling;
}

}  // namespace

std::string flag_of(std::string_view name) {
  std::string flag = "--" + std::string(name);
  std::ranges::replace(flag, '_', '-');
  return flag;
}

void use_option_spelling(OptionSpelling spelling) { spelling_in_use() = spelling; }

std::string spell_option(std::string_view name) { return spelling_in_use()(name); }

}  // namespace lockstep
