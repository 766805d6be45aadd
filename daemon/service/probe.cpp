#include "daemon/service/probe.hpp"

#include <algorithm>
#include <cerrno>

#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/text.hpp"
#include "daemon/journal/reader.hpp"
#include "daemon/runtime/bans.hpp"
#include "data/pair.hpp"
#include "exchange/core/venue.hpp"
#include "exchange/network_broker.hpp"
#include "exchange/transport/event_loop.hpp"
#include "exchange/transport/message.hpp"

namespace lockstep {
namespace {

class Prober {
 public:
  explicit Prober(const Config& config) : config_(config), venue_(make_venue(config.venue)) {}

  Probe run(const std::stop_token& stop) {
    spawn(loop_.executor(), ask());
    spawn(loop_.executor(), give_up());
    try {
      loop_.run(stop);
    } catch (const TransportError& error) {
      *awaited_ = {Health::failed, error.what()};
      if (error.retry_after.count() > 0)
        awaited_->text += fmt::format("; try again in {} s", error.retry_after.count());
    } catch (const std::runtime_error& error) {
      *awaited_ = {Health::failed, error.what()};
    }
    return probe_;
  }

 private:
  void await(Finding& finding) {
    awaited_ = &finding;
    finding = {Health::failed, config_.venue.rest.address.text() + " has not answered"};
  }

  Task<> give_up() {
    co_await sleep_until(SteadyClock::now() + std::chrono::seconds(30));
    loop_.stop();
  }

  Task<> ask() {
    await(probe_.venue);
    const Millis sent = wall_time();
    const MarketClock clock = co_await venue_->clock();
    probe_.clock = judge_clock(clock, sent, wall_time());
    const VenueRules rules = co_await venue_->rules();
    const Finding pairs = judge_pairs(rules);
    if (pairs.health != Health::failed) {
      const std::shared_ptr<MarketStream> stream = co_await venue_->open_stream(false);
      stream->close();
    }
    probe_.venue = pairs;
    if (config_.mode == Mode::paper) {
      probe_.keys.text = "paper trading opens no account";
      loop_.stop();
    } else {
      read_account(rules);
    }
  }

  /// The venue read its clock at some moment between the two.
  static Finding judge_clock(const MarketClock& clock, Millis sent, Millis received) {
    if (clock.replay) return {Health::skipped, "a replay has a clock of its own"};
    const Millis ahead = std::clamp(clock.now, std::min(sent, received), received) - clock.now;
    if (std::abs(ahead) <= millis_per_second) return {Health::ok, "within a second of the venue's"};
    return {Health::warning,
            fmt::format("{:.1f} s {} the venue's; turn NTP on, as with `timedatectl set-ntp true`",
                        std::abs(static_cast<double>(ahead)) / 1000,
                        ahead > 0 ? "ahead of" : "behind")};
  }

  Finding judge_pairs(const VenueRules& rules) const {
    const std::string host = config_.venue.rest.address.text();
    std::vector<std::string> closed;
    for (std::size_t pair = 0; pair < rules.pairs.size(); ++pair) {
      const Listing& listing = rules.pairs[pair];
      const std::string& name = config_.venue.pairs[pair];
      if (!listing.is_listed)
        return {Health::failed,
                fmt::format("{} has no pair {}; correct it in market.pairs", host, name)};
      if (!listing.trades()) closed.push_back(fmt::format("{} is {}", name, listing.closed_as));
    }
    if (!closed.empty()) return {Health::warning, fmt::format("at {}, {}", host, join(closed))};
    return {Health::ok, host + " answers, and lists every pair"};
  }

  void read_account(const VenueRules& rules) {
    await(probe_.keys);
    broker_ =
        make_live_broker(loop_.executor(), config_.venue, config_.account, {"probe", "-", "-"},
                         [this](const BrokerEvent& event) { hear(event); });
    // With no pair to trade, it reads no history.
    broker_->resume({});
    broker_->observe(rules);
  }

  Finding judge_account() const {
    const std::string opened = "the keys open the account " + account_.id;
    auto journal = JournalReader::open_if_present(config_.state);
    const std::string known = journal ? journal->account() : "";
    if (!known.empty() && known != account_.id)
      return {Health::failed, fmt::format("{}, and the journal is that of {}", opened, known)};
    const std::string_view currency = account_.currency;
    if (!currency.empty() && currency != currency_of_account(config_.pairs, config_.currency))
      return {Health::failed,
              fmt::format("{}, which is kept in {}; set account.currency", opened, currency)};
    return {Health::ok, opened};
  }

  void hear(const BrokerEvent& event) {
    if (const auto* named = std::get_if<AccountNamed>(&event)) account_ = *named;
    const auto* const contact = std::get_if<ConnectionStatus>(&event);
    if (contact == nullptr) return;
    probe_.keys =
        contact->trouble.empty() ? judge_account() : Finding{Health::failed, contact->trouble};
    loop_.stop();
  }

  const Config& config_;
  EventLoop loop_;
  std::shared_ptr<Venue> venue_;
  std::shared_ptr<Broker> broker_;
  Probe probe_{.clock = {.text = "the venue's is not known"},
               .keys = {.text = "the venue is out of reach"}};
  Finding* awaited_ = &probe_.venue;
  AccountNamed account_;
};

}  // namespace

Probe probe_venue(const Config& config, const std::stop_token& stop) {
  const Bans obeyed(config.state, config.venue);
  return Prober(config).run(stop);
}

Finding probe_disk(const std::filesystem::path& state_folder) {
  std::filesystem::path folder = absolute(state_folder);
  for (std::error_code hidden; !exists(folder, hidden) && !hidden;) folder = folder.parent_path();
  struct statfs disk{};
  if (access(folder.c_str(), W_OK | X_OK) != 0 || statfs(folder.c_str(), &disk) != 0) {
    return {Health::failed, fmt::format("{} cannot be written ({})", folder.string(),
                                        std::generic_category().message(errno))};
  }
  const double gibibytes =
      static_cast<double>(disk.f_bavail) * static_cast<double>(disk.f_bsize) / 0x1p30;
  const std::string room = fmt::format("{:.1f} GiB free at {}", gibibytes, folder.string());
  const auto kind = static_cast<std::uint32_t>(disk.f_type);
  if (kind == NFS_SUPER_MAGIC || kind == CIFS_SUPER_MAGIC || kind == SMB2_SUPER_MAGIC)
    return {Health::failed, room + ", but the journal needs a local disk"};
  if (gibibytes < 1)
    return {gibibytes < 0.1 ? Health::failed : Health::warning, room + "; make room"};
  if (kind == TMPFS_MAGIC)
    return {Health::warning, room + ", in memory, so a reboot loses the journal"};
  return {Health::ok, room};
}

}  // namespace lockstep
