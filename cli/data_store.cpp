// The commands that fill and list the store.
#include <iostream>

#include <spdlog/spdlog.h>
#include <unistd.h>

#include "backtest/report/text.hpp"
#include "base/json.hpp"
#include "cli/data.hpp"
#include "cli/progress_bar.hpp"
#include "daemon/config/secret_source.hpp"
#include "data/files/pair_file.hpp"
#include "data/pair.hpp"
#include "exchange/download.hpp"
#include "exchange/transport/tls.hpp"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

Json stored_json(const std::string& source, const fs::path& file, const SeriesIndex& index) {
  const bool is_empty = index.blocks.empty();
  return {{"pair", index.pair},
          {"timeframe", format_duration(index.timeframe)},
          {"source", source},
          {"candles", index.count()},
          {"first", is_empty ? Json() : Json(format_time(index.blocks.front().first))},
          {"last", is_empty ? Json() : Json(format_time(index.blocks.back().last))},
          {"bytes", is_empty ? 0 : file_size(file)},
          {"file", is_empty ? Json() : Json(absolute(file).string())}};
}

Json updated_json(const Store& store, const std::string& source, const std::string& pair,
                  Millis timeframe, std::size_t added) {
  const fs::path file = store.file_of(source, pair, timeframe);
  Json json = stored_json(source, file,
                          exists(file) ? SeriesFile(file).index() : SeriesIndex{pair, timeframe});
  json["new_candles"] = added;
  return json;
}

void print(const Store& store, const Json& series, bool as_json) {
  if (as_json) {
    std::cout << to_text({{"store", absolute(store.folder()).string()}, {"series", series}}, 2)
              << '\n';
    return;
  }
  std::cout << fmt::format("In {}:{}\n", store.folder().string(),
                           series.empty() ? " no candles yet" : "");
  if (series.empty()) return;
  TextRows rows{{"pair", "timeframe", "source", "candles", "first", "last", "bytes"}};
  if (series.front().contains("new_candles")) rows.front().emplace_back("new_candles");
  for (const Json& one : series) {
    std::vector<std::string> cells;
    for (const std::string& key : rows.front()) {
      const Json value = one.at(key).is_null() ? Json("-") : one.at(key);
      cells.push_back(value.is_string() ? value.get<std::string>() : to_text(value));
    }
    rows.push_back(std::move(cells));
  }
  std::cout << describe_table(rows);
}

struct ImportFlags : CandleFlags {
  bool replace = false;
};

void import_files(const ImportFlags& flags) {
  if (flags.is_from_store && !flags.request.wanted.timeframe)
    throw InputError("name a FILE to import");
  const Store store = flags.store.open();
  std::vector<Note> notes;
  std::vector<CandleRun> runs = flags.load(notes);
  log_warnings(notes);
  std::string source =
      flags.store.source.empty() ? std::string(imported_source) : flags.store.source;
  Json series = Json::array();
  for (CandleRun& run : runs) {
    if (flags.is_from_store) source = fs::path(run.origin).parent_path().filename();
    const std::string pair = run.pair;
    const Millis timeframe = run.timeframe;
    Reading reading{fmt::format("{} in the store and in {}", pair, run.origin),
                    flags.request.rules};
    const Millis date = run.candles.back().time;
    if (const Millis early = date - run.dating.moment_of(date); early > 0) {
      reading.warn(
          fmt::format("the store keeps dates alone, and these days end {} before midnight in UTC; "
                      "a column's value that is stamped in between would be seen too soon",
                      format_duration(early)));
    }
    const std::size_t added = store.add(source, std::move(run), reading, {}, flags.replace);
    log_warnings(reading.notes);
    series.push_back(updated_json(store, source, pair, timeframe, added));
  }
  print(store, series, flags.json);
}

struct DownloadFlags {
  DownloadRequest request{.venue = VenueConfig::named(default_venue)};
  StoreFlags store;
  bool has_own_rest = false;
  bool json = false;
};

void download_pairs(const DownloadFlags& flags) {
  DownloadRequest request = flags.request;
  if (request.venue.pairs.empty()) throw InputError("give --pairs or --pair-file");
  if (request.venue.needs_token && request.venue.token.empty())
    throw InputError("{} needs --token", request.venue.name);
  if (request.from && request.to && *request.from >= *request.to)
    throw InputError("--from must be earlier than --to");
  request.source = flags.store.source.empty() ? request.venue.source() : flags.store.source;
  const Store store = flags.store.open();
  std::vector<Downloaded> results;
  {
    ProgressBar bar("downloading");
    const bool has_bar = isatty(STDERR_FILENO) != 0;
    request.on_progress = [&](double share, const std::string& what) {
      if (has_bar)
        bar.show(share, ", " + what);
      else
        spdlog::info("{:.0f}% done; fetching {}", 100 * share, what);
    };
    results = download(store, request);
    for (const char* side : {"bid", "ask"}) {
      if (!request.venue.has_bid_and_ask) break;
      DownloadRequest of_side = request;
      of_side.venue.candle_side = side;
      of_side.source += fmt::format("/{}", side);
      download(store, of_side);
    }
  }
  Json series = Json::array();
  for (const Downloaded& result : results) {
    series.push_back(updated_json(store, request.source, result.pair, request.venue.timeframe,
                                  result.new_candles));
    series.back()["bulk_files"] = result.bulk_files;
    if (series.back()["candles"] == 0)
      spdlog::warn("the venue has no candles of {} in that time", result.pair);
  }
  print(store, series, flags.json);
}

}  // namespace

void declare_data_import(Command& command) {
  auto& flags = command.options<ImportFlags>();
  flags.declare(command, "What to file them under (default imported), such as binance");
  command.text({"--pair", "PAIR", "The pair of all the files, where their names do not tell"},
               [&](const auto& text) {
                 flags.request.pair = text.find('/') == std::string::npos ? std::string(trim(text))
                                                                          : pair_of_text(text);
               });
  command.toggle("--replace", "Drop what the store has of that source, pair and timeframe",
                 flags.replace);
  command.run([&] { import_files(flags); });
}

void declare_data_list(Command& command) {
  struct Flags {
    StoreFlags store;
    bool json = false;
  };
  auto& flags = command.options<Flags>();
  flags.store.declare(command, "");
  command.toggle("--json", "Print one JSON object and nothing else", flags.json);
  command.run([&] {
    const Store store = flags.store.open();
    std::vector<std::string> faults;
    Json series = Json::array();
    for (const StoredSeries& one : store.list({}, &faults))
      series.push_back(stored_json(one.source, one.file, one.index));
    print(store, series, flags.json);
    if (!faults.empty()) throw InputError("{}", join(faults, "\n"));
  });
}

void declare_data_download(Command& command) {
  auto& flags = command.options<DownloadFlags>();
  VenueConfig& venue = flags.request.venue;
  command.text({"--venue", "NAME", "binance (default) or oanda"},
               [&](const auto& name) { venue = VenueConfig::named(name); });
  command.text({.name = "--pairs", .value = "PAIR", .help = "Such as BTC/USDT", .repeatable = true},
               [&](const auto& text) {
                 for (const std::string_view pair : split(text, ','))
                   venue.pairs.push_back(pair_of_text(trim(pair)));
               });
  command.text({"--pair-file", "FILE", "The same, from a file with one pair a line"},
               [&](const auto& file) {
                 for (const std::string& pair : read_pair_file(file))
                   venue.pairs.push_back(pair_of_text(pair));
               });
  command.text(
      {.name = "--timeframe", .value = "TIME", .help = "Such as 5m or 1h", .required = true},
      [&](const auto& text) { venue.timeframe = duration_of(text); });
  command.text(
      {"--from", "TIME", "The first candle (default: where the store begins, or a year ago)"},
      [&](const auto& text) { flags.request.from = time_of(text); });
  command.text({"--to", "TIME", "Stop before this candle (default: now)"},
               [&](const auto& text) { flags.request.to = time_of(text); });
  command.text({"--token", "SOURCE", "For oanda: file:PATH or env:NAME"}, [&](const auto& source) {
    if (!venue.needs_token)
      throw InputError("the market data of {} is public; leave it out", venue.name);
    venue.token = read_secret(source, {});
    check_bare_word(venue.token);
  });
  command.text({"--account", "ID", "For oanda, where the token opens several"},
               [&](const auto& id) { venue.account = id; });
  command.text({"--host", "NAME", "For oanda: practice (default) or live"}, [&](const auto& name) {
    if (!venue.needs_token)
      throw InputError("{} has one host of market data; leave it out", venue.name);
    venue.use_host(name);
  });
  // With only one of the two set, half of the candles would come from the real venue unnoticed.
  command.text({"--rest-url", "URL", "Another host, such as `lockstep exchange`"},
               [&](const auto& url) {
                 venue.rest = Url::parse(url, "http");
                 venue.archive.reset();
                 flags.has_own_rest = true;
               });
  command.text(
      {"--bulk-url", "URL", "That host's bulk files (default: none)"}, [&](const auto& url) {
        if (!flags.has_own_rest)
          throw InputError("give --rest-url too, or the rest would come from the real venue");
        if (!VenueConfig::named(venue.name).archive)
          throw InputError("{} has no bulk files", venue.name);
        venue.archive = Url::parse(url, "http");
      });
  command.text({"--ca-file", "FILE", "Trust these certificates, and not the system's"},
               [&](const auto& file) {
                 venue.ca_file = file;
                 client_tls(venue.ca_file);
               });
  flags.store.declare(command, "What to file them under (default: the venue's name)");
  command.toggle("--json", "Print one JSON object and nothing else", flags.json);
  command.run([&] { download_pairs(flags); });
}

void declare_data(Command& command) {
  for (const auto& [name, summary, declare] :
       {std::tuple("show", "Show what candle files or the store hold, with gaps and outliers",
                   &declare_data_show),
        std::tuple("import", "Put candle files into the store", &declare_data_import),
        std::tuple("download", "Fetch candles from a venue into the store", &declare_data_download),
        std::tuple("export", "Write candles as CSV, JSON, Feather or Parquet",
                   &declare_data_export),
        std::tuple("list", "List what the store holds", &declare_data_list)}) {
    Command one = command.subcommand(name, summary);
    declare(one);
  }
}

}  // namespace lockstep
