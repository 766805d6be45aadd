#include "exchange/download.hpp"

#include <algorithm>
#include <chrono>

#include "base/log.hpp"
#include "data/formats/rows/candle_order.hpp"
#include "data/resample.hpp"
#include "exchange/core/archive.hpp"
#include "exchange/core/venue.hpp"
#include "exchange/transport/backoff.hpp"
#include "exchange/transport/event_loop.hpp"

namespace lockstep {
namespace {

using Candles = std::vector<Candle>;

TimeSpan month_of(Millis time) {
  using namespace std::chrono;
  const year_month_day date{sys_days(days(time / millis_per_day))};
  const auto start = [](year_month month) {
    return sys_days(month / 1).time_since_epoch().count() * millis_per_day;
  };
  return {start(date.year() / date.month()), start(date.year() / date.month() + months(1))};
}

/// Waits as long as it is asked to, and gives up on a host that keeps failing.
template <class Result, class Attempt>
Task<Result> retrying(int attempts, Attempt attempt) {
  constexpr std::chrono::minutes longest_wait{10};
  Backoff backoff;
  for (;;) {
    Backoff::Wait wait{};
    try {
      co_return co_await attempt();
    } catch (const TransportError& error) {
      if (error.retry_after > longest_wait) {
        throw TransportError(fmt::format("{}, and asks for a pause of {} s", error.what(),
                                         error.retry_after.count()));
      }
      if (--attempts == 0) throw;
      wait = std::max<Backoff::Wait>(backoff.next(), error.retry_after);
      log_warning("{}; trying again in {:.1f} s", error.what(),
                  std::chrono::duration<double>(wait).count());
    }
    co_await sleep_until(SteadyClock::now() + wait);
  }
}

class Downloader {
 public:
  Downloader(const Store& store, const DownloadRequest& request)
      : store_(&store),
        request_(&request),
        timeframe_(request.venue.timeframe),
        venue_(make_venue(request.venue)),
        archive_(make_archive(request.venue)) {}

  Task<> run(std::vector<Downloaded>* results) {
    // A candle that has only just closed may still be revised.
    constexpr Millis settling = 5 * millis_per_second;
    const auto ask_rules = [this] { return venue_->rules(); };
    const VenueRules rules = co_await retrying<VenueRules>(rest_attempts, ask_rules);
    const auto ask_clock = [this] { return venue_->clock(); };
    const MarketClock clock = co_await retrying<MarketClock>(rest_attempts, ask_clock);
    present_ = venue_->candle_open(clock.now - (clock.replay ? 0 : settling));
    if (request_->from >= present_)
      throw InputError("--from is not before the venue's last closed candle, which ends at {}",
                       format_time(present_));
    std::vector<std::string> unknown;
    for (pair_ = 0; std::cmp_less(pair_, rules.pairs.size()); ++pair_) {
      result_ = {request_->venue.pairs[pair_]};
      is_listed_ = rules.pairs[pair_].is_listed;
      co_await fetch_pair();
      if (!is_listed_ && !exists(file())) unknown.push_back(result_.pair);
      results->push_back(result_);
    }
    if (!unknown.empty())
      throw InputError(
          "the venue does not list {}, and has no history of it then; check the spelling",
          join(unknown));
  }

 private:
  static constexpr int rest_attempts = 7;

  std::filesystem::path file() const {
    return store_->file_of(request_->source, result_.pair, timeframe_);
  }

  Millis default_start() const {
    const std::vector<BlockEntry> blocks =
        exists(file()) ? SeriesFile(file()).index().blocks : std::vector<BlockEntry>();
    const Millis end = std::min(request_->to.value_or(present_), present_);
    return !blocks.empty() && blocks.front().first < end
               ? blocks.front().first
               : std::max<Millis>(0, end - 365 * millis_per_day);
  }

  /// Earlier versions stored OANDA's Sundays as candles of their own, and noted Binance's 3d
  /// candles as asked for without keeping any.
  void repair_stored() const {
    if (timeframe_ < millis_per_day || !exists(file())) return;
    SeriesFile stored(file());
    if (stored.index().blocks.empty()) {
      remove(file());
      return;
    }
    const Candles old = stored.read();
    Candles joined = join_candles(old, [this](Millis open) { return venue_->joined_open(open); });
    if (joined == old) return;
    // The last candle is only a Sunday, whose Monday is still to be fetched.
    if (joined.back().time > old.back().time) joined.pop_back();
    Reading reading{result_.pair + " in the store"};
    store_->add(request_->source, {result_.pair, timeframe_, std::move(joined)}, reading,
                stored.index().asked, true);
  }

  Task<> fetch_pair() {
    repair_stored();
    const Millis from = request_->from ? *request_->from : default_start();
    const Millis to = std::min(request_->to.value_or(present_), present_);
    for (Millis start = from; start < to; start = month_of(start).to) {
      const double share = static_cast<double>(start - from) / static_cast<double>(to - from);
      const TimeSpan span{start, std::min(month_of(start).to, to)};
      co_await fetch_month(span, share);
    }
  }

  Task<> fetch_month(TimeSpan span, double share) {
    Candles candles;
    std::vector<TimeSpan> settled;
    if (exists(file())) {
      SeriesFile stored(file());
      candles = stored.read({span.from - timeframe_ + 1, span.to});
      settled = stored.index().asked;
    }
    std::vector<TimeSpan> missing = uncovered(span, candles, timeframe_, settled);
    if (missing.empty()) co_return;
    request_->on_progress((pair_ + share) / static_cast<double>(request_->venue.pairs.size()),
                          fmt::format("{} {}", result_.pair, format_time(span.from).substr(0, 7)));

    Reading reading{fmt::format("{} from the store and the venue", result_.pair),
                    {.duplicates = Duplicates::first}};
    const TimeSpan lacking{missing.front().from, missing.back().to};
    take(co_await from_archive(lacking), lacking, candles, reading);
    // Bulk files have holes that the venue itself does not.
    missing = uncovered(lacking, candles, timeframe_, settled);
    constexpr std::size_t most_holes_alone = 10;
    if (missing.size() > most_holes_alone) missing = {{missing.front().from, missing.back().to}};
    if (!is_listed_) missing.clear();
    for (const TimeSpan& hole : missing) {
      const auto ask = [this, hole] { return venue_->candles(pair_, hole.from, hole.to); };
      take(co_await retrying<Candles>(rest_attempts, ask), hole, candles, reading);
    }
    save(std::move(candles), lacking, reading);
  }

  void take(Candles fetched, const TimeSpan& span, Candles& candles, Reading& reading) const {
    std::erase_if(fetched, [&](const Candle& candle) {
      return candle.time < span.from || candle.time >= span.to;
    });
    const std::size_t off_grid = std::erase_if(fetched, [&](const Candle& candle) {
      return venue_->candle_open(candle.time) != candle.time;
    });
    if (off_grid > 0)
      reading.warn(fmt::format("passed over {} off the grid, after {}", counted(off_grid, "candle"),
                               format_time(span.from)));
    candles.insert(candles.end(), fetched.begin(), fetched.end());
    put_in_order(candles, reading);
  }

  void save(Candles candles, TimeSpan asked, Reading& reading) {
    // The newest candles may be late, and not missing.
    const Millis recent = present_ - std::max(millis_per_day, timeframe_);
    asked.to = std::min(asked.to, std::max(recent, candles.empty() ? 0 : candles.back().time));
    std::vector<TimeSpan> settled;
    if (is_listed_ && asked.from < asked.to) settled.push_back(asked);
    if (!candles.empty() || !settled.empty()) {
      result_.new_candles +=
          store_->add(request_->source, {result_.pair, timeframe_, std::move(candles)}, reading,
                      std::move(settled));
    }
    log_warnings(reading.notes);
  }

  Task<Candles> from_archive(TimeSpan span) {
    const TimeSpan month = month_of(span.from);
    if (month.to <= present_) {
      auto whole = co_await bulk_file(Archive::Period::month, month.from);
      if (whole) co_return std::move(*whole);
    }
    Candles candles;
    for (Millis day = candle_open(span.from, millis_per_day);
         day < span.to && day + millis_per_day <= present_; day += millis_per_day) {
      const auto part = co_await bulk_file(Archive::Period::day, day);
      if (!part) break;
      candles.insert(candles.end(), part->begin(), part->end());
    }
    co_return candles;
  }

  Task<std::optional<Candles>> bulk_file(Archive::Period period, Millis start) {
    constexpr int attempts = 3;
    if (!archive_) co_return std::nullopt;
    try {
      const auto ask = [this, period, start] {
        return archive_->candles(result_.pair, period, start);
      };
      auto candles = co_await retrying<std::optional<Candles>>(attempts, ask);
      if (candles) ++result_.bulk_files;
      co_return candles;
    } catch (const WrongChecksum& error) {
      log_warning("{}; its candles are fetched another way", error.what());
    } catch (const InputError& error) {
      log_warning("a bulk file is not used: {}", split(error.what(), ';').front());
    } catch (const TransportError& error) {
      log_warning("{}; going on without bulk files", error.what());
      archive_.reset();
    }
    co_return std::nullopt;
  }

  const Store* store_;
  const DownloadRequest* request_;
  Millis timeframe_;
  std::shared_ptr<Venue> venue_;
  std::shared_ptr<Archive> archive_;
  Millis present_ = 0;  ///< The open of the first candle that is not final.
  int pair_ = 0;
  bool is_listed_ = true;
  Downloaded result_;
};

}  // namespace

std::vector<Downloaded> download(const Store& store, const DownloadRequest& request) {
  std::vector<Downloaded> results;
  const std::stop_source done;
  EventLoop loop;
  Downloader downloader(store, request);
  const auto work = [](Task<> task, std::stop_source finished) -> Task<> {
    co_await std::move(task);
    finished.request_stop();
  };
  spawn(loop.executor(), work(downloader.run(&results), done));
  try {
    loop.run(done.get_token());
  } catch (const TransportError& error) {
    throw std::runtime_error(fmt::format(
        "{}; what has come is kept, and the same command goes on from there", error.what()));
  }
  return results;
}

}  // namespace lockstep
