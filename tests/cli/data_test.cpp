#include <algorithm>
#include <csignal>
#include <filesystem>

#include "base/json.hpp"
#include "base/text.hpp"
#include "support/catch.hpp"
#include "support/markets.hpp"
#include "support/process.hpp"
#include "support/rough.hpp"

namespace lockstep::test {
namespace {

std::vector<Candle> wavy_hours(Millis first, Millis end) {
  std::vector<Candle> candles;
  for (Millis at = first; at < end; ++at) {
    const auto price = static_cast<double>(100 + std::abs(at % 90 - 45));
    candles.push_back({hour(at), price, price + 1, price - 1, price + 0.5, 2});
  }
  return candles;
}

void zip_up(const std::string& zip, const Words& files) {
  REQUIRE(run_program(Words{"-m", "zipfile", "-c", zip} + files, "python3").status == 0);
}

}  // namespace

TEST_CASE("each vendor's own file gives the expected candles, with no flag") {
  const auto expected = outside_data("data/formats/expected.tsv");
  if (!expected) return;
  const std::string table = read_file(*expected);
  const auto lines = split(trim(table), '\n');
  REQUIRE(lines.size() == 20);
  for (const std::string_view line : std::span(lines).subspan(1)) {
    const auto cells = split(line, '\t');
    CAPTURE(line);
    const Json shown =
        run_for_json({"data", "show", *outside_data("data/formats/" + std::string(cells[0]))});
    CHECK(shown["candles"] == parse_integer(cells[1]).value());
    CHECK(shown["first"] == cells[2]);
    CHECK(shown["last"] == cells[3]);
    CHECK(shown["first_close"] == parse_number(cells[4]).value());
    CHECK(shown["last_close"] == parse_number(cells[5]).value());
  }
}

TEST_CASE("a folder, a zip, an export and the store all give the digest of the plain file") {
  const Scratch scratch;
  const std::string plain = scratch.write_candles("ABC_USDT-1h.csv", wavy_hours(0, 1000));
  const Json digest = run_for_json({"backtest", "--data", plain})["digest"];
  const auto digest_with = [](const Words& flags) {
    return run_for_json(Words{"backtest"} + flags)["digest"];
  };

  std::filesystem::create_directories(scratch / "folder/deep");
  zip_up(scratch / "folder/deep/ABCUSDT-1h-2024-01.zip",
         {scratch.write_candles("ABCUSDT-1h-2024-01.csv", wavy_hours(0, 744))});
  scratch.write_candles("folder/deep/ABCUSDT-1h-2024-02.csv", wavy_hours(700, 1000));
  scratch.write("folder/deep/ABCUSDT-1h-2024-01.zip.CHECKSUM", "0");
  scratch.write("folder/notes.txt", "Fetched in March");
  CHECK(digest_with({"--data", scratch / "folder"}) == digest);

  scratch.write("folder/deep/ABC_USDT-5m.csv", "never read");
  scratch.write("folder/deep/XYZ_EUR-1h.csv", "never read");
  CHECK(digest_with({"--data", scratch / "folder", "--pairs", "ABC/USDT", "--timeframe", "1h"}) ==
        digest);
  CHECK_THAT(run_program({"backtest", "--data", scratch / "folder"}).err, has("ABC_USDT-5m.csv:1"));

  zip_up(scratch / "all.zip",
         {plain, scratch / "folder/deep/XYZ_EUR-1h.csv", scratch / "folder/notes.txt"});
  CHECK(digest_with({"--data", scratch / "all.zip", "--pairs", "ABC/USDT"}) == digest);
  const std::string zipped = read_file(scratch / "all.zip");
  CHECK(
      run_program({"data", "show", scratch.write("cut.zip", zipped.substr(0, zipped.size() - 30))})
          .status == 2);

  const Words store{"--store", scratch / "store", "--pairs", "abc/usdt"};
  CHECK(run_for_json({"data", "import", plain, "--store",
                      scratch / "store"})["series"][0]["new_candles"] == 1000);
  CHECK(digest_with(store + Words{"--timeframe", "1h"}) == digest);
  for (const std::string format : {"csv", "csv.gz", "json", "json.gz"}) {
    run_for_json(Words{"data", "export", "--out", scratch / "out/", "--format", format} + store);
    CHECK(digest_with({"--data", scratch / ("out/ABC_USDT-1h." + format)}) == digest);
  }
}

TEST_CASE("a result from the store can be run again after the store has grown") {
  const Scratch scratch;
  const auto import = [&](const std::vector<Candle>& candles, const Words& more) {
    run_for_json(Words{"data", "import", scratch.write_candles("x.csv", candles), "--pair", "A/B",
                       "--store", scratch / "store"} +
                 more);
  };
  import(wavy_hours(10, 1001), {});
  const Words backtest{"backtest",    "--store", scratch / "store", "--pairs", "A/B",
                       "--timeframe", "2h"};
  const Json result = run_for_json(backtest);
  CHECK(result["candles"] == 495);
  const Words rerun{"rerun", scratch.write("result.json", to_text(result))};
  import(wavy_hours(0, 1200), {});
  CHECK(run_for_json(rerun)["rerun"]["same"] == true);
  import({{hour(15), 1, 1, 1, 1, 1}}, {"--duplicates", "last", "--timeframe", "1h"});
  CHECK_THAT(run_program(rerun).err, has("has changed"));

  import(wavy_hours(0, 10), {"--source", "other"});
  CHECK_THAT(run_program(backtest).err, has("choose with --source"));
  CHECK(run_for_json(backtest + Words{"--source", "imported"})["candles"] == 600);
  CHECK(run_for_json({"data", "list", "--store", scratch / "store"})["series"].size() == 2);
}

TEST_CASE(
    "an import in another zone does not double the stored candles, nor a short one hide them") {
  const Scratch scratch;
  const Words store{"--store", scratch / "store"};
  const Words import =
      Words{"data", "import",
            scratch.write(
                "A_USD.csv",
                "date,open,high,low,close\n2024-01-02 12:00,1,1,1,1\n2024-01-03 12:00,1,1,1,1\n")} +
      store;
  run_for_json(import);
  const Words in_athens = import + Words{"--timezone", "Europe/Athens"};
  CHECK_THAT(run_program(in_athens).err, has("overlaps the stored one") && has("--replace"));
  const Json replaced = run_for_json(in_athens + Words{"--replace"})["series"][0];
  CHECK(replaced["candles"] == 2);
  CHECK(replaced["first"] == "2024-01-02T10:00:00Z");

  run_for_json(Words{"data", "import", scratch.write_candles("A_USD-1h.csv", wavy_hours(0, 960))} +
               store);
  CHECK(run_for_json(Words{"data", "show", "--pairs", "A/USD", "--timeframe", "2d"} +
                     store)["candles"] >= 19);
}

TEST_CASE("a result records how its files were read") {
  const Scratch scratch;
  const std::string file =
      scratch.write("a.csv",
                    "date;open;high;low;close\n01/02/2024 "
                    "00:00;1,200;1,400;1,100;1,300\n01/02/2024 01:00;1;1;1;1\nx;1\n");
  const Json result = run_for_json({"backtest", "--data", file, "--date-order", "mdy", "--decimal",
                                    "comma", "--timezone", "UTC-3", "--skip-bad-rows"});
  CHECK(result["first"] == "2024-01-02T03:00:00Z");
  CHECK(run_for_json({"rerun", scratch.write("result.json", to_text(result))})["first"] ==
        result["first"]);
}

TEST_CASE("a kill in the middle of an import leaves the store whole") {
  const Scratch scratch;
  const Words import{"data", "import", "--pair", "A/B", "--store", scratch / "store"};
  const Words show{"data", "show", "--pairs", "A/B", "--store", scratch / "store"};
  const std::vector<Candle> candles = rough_series(1, "A", 40'000).candles;
  run_for_json(import +
               Words{scratch.write_candles("few.csv", {candles.begin(), candles.begin() + 100})});
  const Words import_all = import + Words{scratch.write_candles("all.csv", candles)};
  // A limit on file size kills the import when the new file reaches exactly that many bytes.
  const std::string limit = GENERATE("--fsize=10", "--fsize=200000");
  CHECK(run_program(Words{limit, "--core=0", LOCKSTEP_PROGRAM} + import_all, "prlimit").status ==
        128 + SIGXFSZ);
  CHECK(run_for_json(show)["candles"] == 100);
  run_for_json(import_all);
  CHECK(run_for_json(show)["candles"] == candles.size());
  CHECK_FALSE(std::filesystem::exists(scratch / "store/imported/.part"));
}

TEST_CASE("without its Arrow part the program works, and says what to install") {
  const Scratch scratch;
  std::filesystem::copy_file(LOCKSTEP_PROGRAM, scratch / "lockstep");
  const std::string plain = scratch.write_candles("a.csv", wavy_hours(0, 10));
  CHECK(run_program({"data", "show", plain}, scratch / "lockstep").status == 0);
  for (const Words& words : {Words{"data", "show", scratch.write("a.parquet", "PAR1")},
                             Words{"data", "export", plain, "--out", scratch / "a.feather"}}) {
    const Outcome outcome = run_program(words, scratch / "lockstep");
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.err, has("need Apache Arrow") && has("scripts/build.sh"));
  }
  CHECK_FALSE(std::filesystem::exists(scratch / "a.feather"));
}

TEST_CASE("the daemon warms up from the store, and asks the venue for the rest") {
  const Scratch scratch;
  // The venue has only the last 10 of the 60 candles before the start.
  run_for_json({"data", "import", scratch.write_candles("ABC_USDT-1h.csv", wavy_hours(0, 50)),
                "--store", scratch / "store"});
  std::filesystem::create_directory(scratch / "venue");
  Process exchange({"exchange", "--data",
                    scratch.write_candles("venue/ABC_USDT-1h.csv", wavy_hours(50, 300)),
                    "--history", "10", "--speed", "max", "--listen", "127.0.0.1:0"});
  const std::string url = exchange.url();
  const std::string config = fmt::format(
      "state = 'state'\n[market]\npairs = ['ABC/USDT']\ntimeframe = '1h'\nrest_url = "
      "'{}'\nstream_url = 'ws{}'\n"
      "store = 'store'\nstore_source = 'imported'\n[strategy]\nname = 'ema_cross'\n[paper]\nfills "
      "= 'candle'\n[api]\nlisten = '127.0.0.1:0'\n",
      url, url.substr(4));
  Process daemon({"run", "--config", scratch.write("paper.toml", config)});
  daemon.await("50 candles of the warm-up come from the store");
  const std::string api = daemon.url();
  wait_until("the replay has ended",
             [&] { return get_json(api, "/api/v1/status")["candles"] == 240; });
  CHECK_THAT(daemon.err(), !has("first signal will wait"));
  run_for_json({"backtest", "--data", scratch.write_candles("whole.csv", wavy_hours(0, 300)),
                "--from", format_time(hour(60)), "--trades", scratch / "trades.csv"});
  const Json first = get_json(api, "/api/v1/trades")["trades"].back();
  CHECK(first["entry_time"] == read_csv(scratch / "trades.csv").front().at("entry_time"));
}

}  // namespace lockstep::test
