#include "daemon/status/shown_field.hpp"

#include "base/json.hpp"

namespace lockstep {

Json ShownField::json() const {
  Json all{{"state", name_of(state)}, {"reason", text_or_null(reason)}, {"sets", 0}};
  for (const char* key :
       {"since", "through", "rank", "objective", "verdict", "recent", "live", "best",
        "trading_sets", "gaining", "median_return", "digest", "warm_up_from", "space",
        "constraints", "seed", "backend", "memory_mib", "seconds"})
    all[key] = nullptr;
  all["notes"] = Json::array();
  if (figures) all.update(*figures);
  return all;
}

}  // namespace lockstep
