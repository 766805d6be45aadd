#include "daemon/service/service.hpp"

#include <thread>

#include <boost/asio/post.hpp>
#include <malloc.h>
#include <sys/stat.h>

#include "base/log.hpp"
#include "daemon/config/changes.hpp"
#include "daemon/service/dry_run.hpp"
#include "daemon/service/probe.hpp"
#include "daemon/service/systemd.hpp"
#include "exchange/transport/event_loop.hpp"

namespace lockstep {
namespace {

bool asks_same_host(const Config& one, const Config& other) {
  return one.venue.rest.address.text() == other.venue.rest.address.text();
}

/// Reads the file, and tries all that can be tried while the daemon of `present` trades on.
Config vetted(const std::filesystem::path& file, const Config& present,
              SteadyClock::time_point quiet_until, const std::stop_token& stop) {
  Config next = load_config(file);
  if (next.state != present.state)
    throw InputError("{}: state: another folder needs a restart", file.string());
  evaluation_backend(next);
  if (!ConfigChanges(present, next).fit_in_place()) {
    try_journal(next, stop);
    if (asks_same_host(present, next)) *next.venue.quiet_until = quiet_until;
    const Probe probe = probe_venue(next, stop);
    for (const Finding* finding : {&probe.venue, &probe.keys}) {
      if (finding->health == Health::failed) throw InputError("{}", finding->text);
    }
  }
  return next;
}

class Service {
 public:
  Service(std::filesystem::path file, DaemonOptions options, std::function<bool()> wants_reload)
      : file_(std::move(file)),
        options_(std::move(options)),
        wants_reload_(std::move(wants_reload)),
        config_(load_config(file_)) {}

  void run(const std::stop_token& stop) {
    check_journal(config_.state);
    for (bool goes_on = true; goes_on;) {
      try {
        run_daemon(stop);
        goes_on = successor_.has_value();
        if (successor_ && !fallback_) fallback_ = config_;
        if (successor_) config_ = *std::exchange(successor_, {});
      } catch (const std::exception& error) {
        if (!fallback_) throw;
        config_ = *std::exchange(fallback_, {});
        refusal_ = error.what();
      }
      goes_on = goes_on && !stop.stop_requested();
    }
    Systemd::stopping();
  }

 private:
  void run_daemon(const std::stop_token& stop) {
    apply_log_level(config_);
    is_reading_ = false;
    EventLoop loop;
    options_.needs_sound_strategy = fallback_.has_value();
    Daemon daemon(loop, config_, options_);
    log_info("{} {} with {}; the journal is in {}, and the API at http://{}/",
             config_.mode == Mode::live
                 ? fmt::format("sending real orders to {} for", config_.venue.rest.address.text())
                 : "paper-trading",
             join(config_.venue.pairs), config_.strategy.module->name, config_.state.string(),
             daemon.api_address().text());
    if (!refusal_.empty()) daemon.note_refused_reload(std::exchange(refusal_, {}));
    std::jthread reader;
    spawn(loop.executor(), attend(&loop, &daemon, &reader));
    try {
      daemon.run(stop);
    } catch (const InputError& error) {
      // The exit status of an InputError would keep systemd from restarting the daemon, though the
      // venue may answer otherwise next time.
      if (!systemd_.is_listening() || (!daemon.is_ready() && !daemon.has_open_positions())) throw;
      throw std::runtime_error(error.what());
    }
  }

  /// Feeds systemd's watchdog and looks for a reload. This runs on the trading loop, so that the
  /// watchdog fires when the loop is stuck.
  Task<> attend(EventLoop* loop, Daemon* daemon, std::jthread* reader) {
    const auto deadline = SteadyClock::now() + std::chrono::minutes(10);
    for (;;) {
      systemd_.pulse();
      if (fallback_ && SteadyClock::now() > deadline)
        throw std::runtime_error("the daemon was not ready after ten minutes");
      if (fallback_ && daemon->is_ready()) {
        daemon->note_reload(ConfigChanges(*fallback_, config_).describe());
        fallback_.reset();
      }
      if (systemd_.is_listening()) systemd_.show(daemon->status_line());
      if (!is_reading_ && daemon->is_ready()) systemd_.ready();
      if (!is_reading_ && wants_reload_()) *reader = start_reading(*loop, *daemon);
      co_await sleep_until(SteadyClock::now() + systemd_.pace());
    }
  }

  /// Reads the configuration on a thread of its own, since a strategy may have to be compiled.
  std::jthread start_reading(EventLoop& loop, Daemon& daemon) {
    is_reading_ = true;
    systemd_.reloading();
    return std::jthread([this, &loop, &daemon, present = config_,
                         quiet = *config_.venue.quiet_until](const std::stop_token& stop) {
      std::optional<Config> next;
      std::string failure;
      try {
        next = vetted(file_, present, quiet, stop);
      } catch (const std::exception& error) {
        failure = error.what();
      }
      asio::post(loop.executor(), [this, &daemon, next = std::move(next), failure] {
        is_reading_ = false;
        if (!next) {
          daemon.note_refused_reload(failure);
        } else if (!adopt(daemon, *next)) {
          // No other reload may begin while the daemon winds down.
          is_reading_ = true;
          daemon.stop_for_reload();
        }
      });
    });
  }

  /// Applies a configuration in place, or returns false when a new daemon must take over.
  bool adopt(Daemon& daemon, const Config& next) {
    const std::string changes = ConfigChanges(config_, next).describe();
    try {
      if (!daemon.reconfigure(next)) {
        log_info("connecting again for {}", changes);
        successor_ = next;
        // A venue that has asked for quiet has asked the new daemon too, even if the disk is full.
        if (asks_same_host(config_, next))
          successor_->venue.quiet_until = config_.venue.quiet_until;
        return false;
      }
    } catch (const InputError& error) {
      daemon.note_refused_reload(error.what());
      return true;
    }
    const VenueConfig venue = config_.venue;
    config_ = next;
    config_.venue = venue;
    apply_log_level(config_);
    daemon.note_reload(changes);
    return true;
  }

  std::filesystem::path file_;
  DaemonOptions options_;
  std::function<bool()> wants_reload_;
  Systemd systemd_;
  Config config_;
  std::optional<Config> successor_;  ///< The next daemon's, while this one stops.
  std::optional<Config> fallback_;   ///< The previous one, until the new daemon is ready.
  std::string refusal_;              ///< Why the fallback runs.
  bool is_reading_ = false;
};

}  // namespace

void run_service(const std::filesystem::path& file, const DaemonOptions& options,
                 const std::stop_token& stop, const std::function<bool()>& wants_reload) {
  // Left to itself, glibc raises this limit, and each thread then keeps the most that it ever used.
  constexpr int returned_when_freed = 1 << 20;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread allocates yet
  mallopt(M_MMAP_THRESHOLD, returned_when_freed);
  // All that the daemon and its workers write is private, as under the systemd units.
  umask(S_IRWXG | S_IRWXO);
  Service(file, options, wants_reload).run(stop);
}

}  // namespace lockstep
