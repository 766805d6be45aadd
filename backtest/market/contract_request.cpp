#include "backtest/market/contract_request.hpp"

#include <algorithm>

#include "backtest/market/contracts.hpp"
#include "base/error.hpp"
#include "base/option_name.hpp"
#include "base/time/time.hpp"
#include "data/files/candle_run.hpp"
#include "data/pair.hpp"
#include "data/store/spans.hpp"

namespace lockstep {
namespace {

/// The spans in which a settlement is overdue. The first may come a whole interval after a listing.
std::vector<TimeSpan> overdue_spans(std::span<const FundingRate> funding) {
  constexpr Millis longest_interval = 8 * millis_per_hour;
  std::vector<TimeSpan> spans{{0, funding.front().time - longest_interval}};
  for (std::size_t index = 0; index < funding.size(); ++index) {
    const Millis next = index + 1 < funding.size() ? funding[index + 1].time : end_of_time;
    if (const Millis due = funding[index].time + longest_interval; due < next)
      spans.push_back({due, next});
  }
  return spans;
}

/// How much of a pair's traded candles lacks funding. Where nothing traded, the venue may have
/// settled nothing either.
struct FundingHoles {
  Millis total = 0;
  Millis longest_from = 0;
  Millis longest_to = 0;

  FundingHoles(const Market& market, std::size_t first_row, std::size_t pair,
               std::span<const FundingRate> funding) {
    for (const TimeSpan& span : overdue_spans(funding)) {
      TimeSpan hole{end_of_time, 0};
      const std::size_t first =
          std::max(first_row, market.row_from(span.from - market.timeframe() + 1));
      for (std::size_t row = first; row < market.rows() && market.time(row) < span.to; ++row) {
        const TimeSpan part{std::max(span.from, market.time(row)),
                            std::min(span.to, market.close_time(row))};
        if (!exists(market.row(row)[pair]) || part.from >= part.to) continue;
        total += part.to - part.from;
        hole = {std::min(hole.from, part.from), part.to};
      }
      if (hole.to > 0 && hole.to - hole.from > longest_to - longest_from) {
        longest_from = hole.from;
        longest_to = hole.to;
      }
    }
  }
};

/// A mark keeps close to the last price, but for moments.
void check_marks(const Market& market) {
  for (std::size_t pair = 0; pair < market.pairs().size(); ++pair) {
    std::size_t far = 0;
    for (std::size_t row = 0; row < market.rows(); ++row) {
      const Candle& candle = market.row(row)[pair];
      const double mark = market.extras.contracts[row * market.pairs().size() + pair].mark_close;
      far = mark > 2 * candle.close || 2 * mark < candle.close ? far + 1 : 0;
      constexpr std::size_t most_in_a_row = 5;
      if (far <= most_in_a_row) continue;
      throw InputError("the mark of {} is {} at {}, where its price is {}; is {} the right file?",
                       market.pairs()[pair], mark, format_time(candle.time), candle.close,
                       "mark"_option);
    }
  }
}

InputError lack_of_funding(const std::string& pair, std::span<const std::filesystem::path> files) {
  std::string cause = "no funding rates were found for it";
  if (files.size() == 1)
    cause = fmt::format("{} has no funding rates for it", files.front().string());
  if (files.size() > 1)
    cause = fmt::format("none of the {} funding files has rates for it", files.size());
  return InputError(
      "{} is a perpetual, and {}; give them with {}, get them with `lockstep data download --venue "
      "binance-usdm`, or go without by {}",
      pair, cause, "funding"_option, "no_funding"_option);
}

void check_funding(const Market& market, std::size_t first_row, std::size_t pair,
                   std::span<const FundingRate> funding, std::vector<std::string>& warnings) {
  const std::string& name = market.pairs()[pair];
  const FundingHoles holes(market, first_row, pair, funding);
  if (holes.total == 0) return;
  const std::string sentence = fmt::format(
      "{} lacks funding rates for {} of its candles' time, longest from {} to {}", name,
      format_duration(holes.total), format_time(holes.longest_from), format_time(holes.longest_to));
  constexpr Millis most_to_pass = 3 * millis_per_day;
  if (holes.total > most_to_pass) {
    throw InputError("{}; give the rest with {}, narrow {} and {}, or go without by {}", sentence,
                     "funding"_option, "from"_option, "to"_option, "no_funding"_option);
  }
  warnings.push_back(sentence + ", and pays none there");
}

/// Returns whether the pair has no tiers of its own.
bool settle_tiers(std::vector<MarginTier>& tiers, const std::string& pair,
                  const AccountSettings& account) {
  if (tiers.empty() || account.maintenance_margin > 0) {
    tiers = default_tiers(account);
    return true;
  }
  if (const double most = MarginTiers(tiers).max_leverage(); account.leverage > most) {
    throw InputError("the tiers of {} allow a leverage of at most {}; lower {}", pair, most,
                     "leverage"_option);
  }
  return false;
}

}  // namespace

void ContractRequest::resolve(std::span<const std::filesystem::path> candle_files,
                              std::span<const std::string> pairs, std::vector<Note>& notes) {
  if (std::ranges::none_of(pairs, is_perpetual)) {
    if (all_files().empty() && !no_funding) return;
    throw InputError(
        "{}, {}, {} and {} are for perpetuals; name the pair like BTC/USDT:USDT, or its file like "
        "BTC_USDT_USDT-1h-futures.csv",
        "funding"_option, "mark"_option, "tiers"_option, "no_funding"_option);
  }
  if (no_funding && !files.funding.empty())
    throw InputError("{} and {} are both given; keep one", "funding"_option, "no_funding"_option);
  files.resolve(candle_files, pairs, notes);
  if (no_funding) files.funding.clear();
}

LoadedContracts ContractRequest::load(Market& market, std::size_t first_row,
                                      const AccountSettings& account,
                                      const ReadRules& rules) const {
  std::vector<Note> notes;
  std::vector<ContractData> contracts = files.read(market.pairs(), rules, notes);
  std::erase_if(notes, [](const Note& note) { return !note.is_warning; });
  LoadedContracts loaded{.warnings = describe_notes(notes)};
  std::vector<std::string> without_tiers;
  std::size_t settlements = 0;
  for (std::size_t pair = 0; pair < contracts.size(); ++pair) {
    ContractData& data = contracts[pair];
    if (!no_funding && data.funding.empty())
      throw lack_of_funding(market.pairs()[pair], files.funding);
    if (!no_funding) check_funding(market, first_row, pair, data.funding, loaded.warnings);
    if (settle_tiers(data.tiers, market.pairs()[pair], account))
      without_tiers.push_back(market.pairs()[pair]);
    settlements += std::ranges::count_if(data.funding, [&](const FundingRate& funding) {
      return funding.time >= market.time(first_row) &&
             funding.time < market.close_time(market.rows() - 1);
    });
  }
  if (no_funding) loaded.warnings.emplace_back("funding is left out, so the result lacks its cost");
  if (const std::size_t without = attach_contracts(market, contracts); without > 0) {
    loaded.warnings.push_back(fmt::format(
        "{} have no mark prices, so funding and liquidation go by the last price there; give {}",
        counted(without, "candle"), "mark"_option));
  }
  check_marks(market);
  const MarginTier usual = default_tiers(account).front();
  const std::string flat = fmt::format("a maintenance margin of {:g}% and a leverage of at most {}",
                                       100 * usual.rate, usual.max_leverage);
  if (!without_tiers.empty() && account.maintenance_margin == 0) {
    loaded.assumed_tiers = fmt::format("{} is assumed for {}; give the venue's tiers with {}", flat,
                                       join(without_tiers), "tiers"_option);
  }
  loaded.description =
      fmt::format("{}; liquidation on the mark price, with {}",
                  no_funding ? "no funding" : counted(settlements, "settlement") + " of funding",
                  without_tiers.empty() ? "the tiers of " + files.tiers.filename().string() : flat);
  return loaded;
}

std::vector<std::filesystem::path> ContractRequest::all_files() const {
  std::vector<std::filesystem::path> all = files.funding;
  all.insert(all.end(), files.marks.begin(), files.marks.end());
  if (!files.tiers.empty()) all.push_back(files.tiers);
  return all;
}

}  // namespace lockstep
