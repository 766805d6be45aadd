#include "daemon/service/checkup.hpp"

#include "backtest/output.hpp"
#include "base/json.hpp"
#include "daemon/service/trial.hpp"

namespace lockstep {
namespace {

Finding attempt(const std::function<std::string()>& action) {
  try {
    return {Health::ok, action()};
  } catch (const std::runtime_error& error) {
    return {Health::failed, error.what()};
  }
}

}  // namespace

std::vector<Checked> check_up(const std::filesystem::path& config_file) {
  Config config;
  const Finding read = attempt([&] {
    config = load_config(config_file);
    return fmt::format("{} is valid, for {} trading", config_file.string(), name_of(config.mode));
  });
  if (read.health == Health::failed) return {{"configuration", read}};
  const Probe probe = probe_venue(config);
  return {{"configuration", read},
          {"evaluation",
           attempt([&] { return describe_backend(backend_json(evaluation_backend(config))); })},
          {"journal", attempt([&] { return try_journal(config); })},
          {"disk", probe_disk(config.state)},
          {"venue", probe.venue},
          {"clock", probe.clock},
          {"keys", probe.keys}};
}

}  // namespace lockstep
