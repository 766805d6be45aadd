#include "daemon/service/checkup.hpp"

#include "backtest/report/output.hpp"
#include "base/json.hpp"
#include "daemon/alerts/delivery.hpp"
#include "daemon/service/dry_run.hpp"
#include "exchange/transport/http_client.hpp"

namespace lockstep {
namespace {

Finding attempt(const std::function<std::string()>& action) {
  try {
    return {Health::ok, action()};
  } catch (const std::runtime_error& error) {
    return {Health::failed, error.what()};
  }
}

Receipt send_test_alert(const Channel& channel, const AlertConfig& config) {
  const Alert alert{Topic::guards, wall_time(), "a test message from `lockstep doctor`"};
  try {
    return Receipt::of(channel,
                       fetch(channel.host, alert_request(channel, config.name, {&alert, 1}),
                             tls_for(channel, config)));
  } catch (const TransportError& error) {
    return Receipt::of(error);
  }
}

Finding try_channel(Channel channel, const AlertConfig& config) {
  Finding success{Health::ok, channel.host.authority() + " has taken a test message"};
  Receipt receipt = send_test_alert(channel, config);
  if (receipt.verdict == Receipt::Verdict::moved) {
    success = {Health::warning, describe_moved_chat(channel.chat, receipt.new_chat)};
    channel.chat = receipt.new_chat;
    receipt = send_test_alert(channel, config);
  }
  if (receipt.verdict == Receipt::Verdict::taken) return success;
  return {Health::failed, "the test message was not taken: " + receipt.reason};
}

}  // namespace

std::vector<CheckResult> check_up(const std::filesystem::path& config_file, bool sends_alert) {
  Config config;
  const Finding read = attempt([&] {
    config = load_config(config_file);
    return fmt::format("{} is valid, for {} trading", config_file.string(), name_of(config.mode));
  });
  if (read.health == Health::failed) return {{"configuration", read}};
  const Probe probe = probe_venue(config);
  std::vector<CheckResult> checks{
      {"configuration", read},
      {"evaluation",
       attempt([&] { return describe_backend(backend_json(evaluation_backend(config))); })},
      {"journal", attempt([&] { return try_journal(config); })},
      {"disk", probe_disk(config.state)},
      {"venue", probe.venue},
      {"clock", probe.clock},
      {"keys", probe.keys}};
  if (!sends_alert) return checks;
  for (const Channel& channel : config.alerts.channels)
    checks.push_back({std::string(name_of(channel.kind)), try_channel(channel, config.alerts)});
  if (config.alerts.channels.empty())
    checks.push_back({"alerts", {Health::failed, "[alerts] names no channel to send to"}});
  return checks;
}

}  // namespace lockstep
