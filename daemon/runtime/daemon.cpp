#include "daemon/runtime/daemon.hpp"

#include <utility>

#include "backtest/report/output.hpp"
#include "base/json.hpp"
#include "base/log.hpp"
#include "daemon/config/changes.hpp"
#include "daemon/runtime/daemon_parts.hpp"
#include "daemon/status/journal_status.hpp"

namespace lockstep {

Daemon::Parts::Parts(EventLoop& loop, Config config, DaemonOptions options)
    : loop_(loop),
      config_(with_held_pairs(std::move(config))),
      options_(std::move(options)),
      columns_(config_.column_files, *config_.strategy.module, config_.pairs,
               config_.column_request),
      board_(config_),
      venue_(make_venue(config_.venue)),
      journal_(config_.state),
      reader_(config_.state),
      feed_(*venue_, *this,
            {.pairs = config_.venue.pairs.size(),
             .timeframe = config_.venue.timeframe,
             .quotes = config_.fills == PaperFills::quotes,
             .grace = config_.candle_deadline}),
      api_(config_, board_, [this](const Instruction& instruction) {
        return call_on(loop_.executor(), [this, instruction] { return instruct(instruction); });
      }) {
  check_continuity(reader_, config_);
  show_last_run(board_, reader_, config_);
}

void Daemon::Parts::run(const std::stop_token& stop) {
  stop_ = stop;
  const bool has_crashed = reader_.was_interrupted();
  reporter_.note(
      {"started", fmt::format("Lockstep " LOCKSTEP_VERSION "{}",
                              has_crashed ? ", after a run that did not stop cleanly" : "")});
  log_info("evaluating on {}", describe_backend(*board_.copy().backend));
  for (const std::string& pair : config_.leaving) {
    log_warning(
        "{} is no longer among the pairs, but is still held; it is managed until it has closed, "
        "and makes no entry",
        pair);
  }
  spawn(loop_.executor(), bans_.watch());
  spawn(loop_.executor(), trade());
  try {
    const std::stop_callback on_stop(stop, [this] { loop_.post([this] { wind_down(false); }); });
    loop_.run();
  } catch (const std::exception& error) {
    reporter_.alerts().tell(Notice{"stopped", error.what(), true}, {});
    throw;
  }

  flush();
  const std::string left = join(loose_ends(), "; ");
  if (!left.empty()) log_warning("stopping, though {}", left);
  reporter_.note({"stopped", left.empty() ? "cleanly" : "stopped, though " + left, !left.empty()},
                 Journal::Durability::synced);
  board_.update([](Status& status) {
    if (status.state != RunState::finished) status.state = RunState::stopped;
  });
}

void Daemon::Parts::wind_down(bool comes_back) {
  if (!trader_ || config_.mode != Mode::live) {
    loop_.stop();
    return;
  }
  trader_->drain(comes_back && !stop_.stop_requested());
  spawn(loop_.executor(), stop_when_drained());
}

bool Daemon::Parts::reconfigure(const Config& given) {
  flush();
  if (trader_ && trader_->is_behind()) throw InputError("the journal's disk is full");
  Config next = with_held_pairs(given);
  if (!tuner_ || next.leaving != config_.leaving || !ConfigChanges(config_, next).fit_in_place())
    return false;
  const EpochStarter::Reload reload = epochs_.prepare_reload(next);
  if (!reload.fits_in_place) return false;
  api_.configure(next);

  next.venue = config_.venue;
  config_ = std::move(next);
  trader_->set_limits(config_.risk);
  if (const auto& prepared = reload.epoch) {
    trader_->begin_epoch(reader_, prepared->epoch,
                         [&](JournalReader&, const Epoch&) { return prepared->takeover; });
  }
  tuner_->configure(config_);
  evaluation_.reconfigure();
  reporter_.alerts().configure(config_.alerts);
  const auto shown = std::make_shared<const Config>(config_);
  board_.update([&](Status& status) { status.config = shown; });
  show_epoch();
  flush();
  return true;
}

void Daemon::Parts::note_reload(const std::string& changes) {
  log_info("reloaded: {}", changes);
  reporter_.note({"reloaded", changes});
  board_.update([](Status& status) { status.reload_error.clear(); });
}

void Daemon::Parts::note_refused_reload(const std::string& cause) {
  log_error("the configuration stays as it was: {}", cause);
  reporter_.note({"reload_refused", cause});
  board_.update([&](Status& status) { status.reload_error = cause; });
}

bool Daemon::Parts::is_ready() {
  is_ready_ = is_ready_ || (health_.has_ever_connected() && trader_->engine().trouble().empty());
  return is_ready_;
}

Task<> Daemon::Parts::stop_when_drained() {
  const auto deadline = SteadyClock::now() + std::chrono::seconds(10);
  while (!loose_ends().empty() && SteadyClock::now() < deadline)
    co_await sleep_until(SteadyClock::now() + std::chrono::milliseconds(10));
  loop_.stop();
}

std::vector<std::string> Daemon::Parts::loose_ends() {
  if (trader_) return trader_->engine().loose_ends();
  if (config_.mode != Mode::live || !reader_.has_working_entry()) return {};
  return {"the last run has left an entry that may fill, with no stop until the next start"};
}

Reply Daemon::Parts::instruct(const Instruction& instruction) {
  if (!tuner_) return std::make_exception_ptr(std::runtime_error("the daemon is still starting"));
  try {
    if (instruction.kind >= Instruction::Kind::approve && !trader_->has_room())
      throw InputError("the journal's disk is full");
    if (instruction.kind == Instruction::Kind::approve) return tuner_->approve(instruction.round);
    if (instruction.kind == Instruction::Kind::rollback) return tuner_->roll_back();
    std::string done = trader_->instruct(instruction);
    flush();
    return done;
  } catch (const InputError&) {
    return std::current_exception();
  }
}

Daemon::Daemon(EventLoop& loop, const Config& config, DaemonOptions options)
    : parts_(std::make_unique<Parts>(loop, config, std::move(options))) {}

Daemon::~Daemon() = default;

void Daemon::run(const std::stop_token& stop) { parts_->run(stop); }

void Daemon::stop_for_reload() { parts_->wind_down(true); }

bool Daemon::is_ready() const { return parts_->is_ready(); }

bool Daemon::reconfigure(const Config& config) { return parts_->reconfigure(config); }

void Daemon::note_reload(const std::string& changes) { parts_->note_reload(changes); }

void Daemon::note_refused_reload(const std::string& cause) { parts_->note_refused_reload(cause); }

std::string Daemon::status_line() const { return parts_->board().copy().line(); }

std::string Daemon::strategy_fault() const { return parts_->board().copy().account.strategy_fault; }

bool Daemon::has_open_positions() const {
  return !parts_->board().copy().account.positions.empty();
}

const Address& Daemon::api_address() const { return parts_->api().address(); }

std::string Daemon::evaluation_error() const { return parts_->board().copy().evaluation_error; }

Json Daemon::status() const { return parts_->board().copy().json(); }

}  // namespace lockstep
