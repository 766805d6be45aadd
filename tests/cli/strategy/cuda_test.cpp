// What users see of the CUDA back end: with no GPU, with the stand-in for one, and with a real one.
#include <filesystem>

#include "base/json.hpp"
#include "daemon/journal/reader.hpp"
#include "support/author.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

Words cuda() { return {"--backend", "cuda"}; }
/// An environment setting that hides any real GPU.
Words no_gpu() { return {"CUDA_VISIBLE_DEVICES=-1"}; }

Words large_sweep() {
  return sweep_of("ema_cross", "fast=2:601") + Words{"--grid", "slow=2:601", "--threads", "1"};
}

}  // namespace

TEST_CASE("with no GPU, cuda fails with the reason, and auto runs on the CPU") {
  const Author author;
  const Json doctor = author.json(no_gpu() + Words{"doctor"});
  CHECK(doctor["backends"][1]["available"] == true);
  REQUIRE(doctor["backends"][2]["available"] == false);
  const std::string reason = doctor["backends"][2]["reason"];

  for (const Words& words : {backtest_of("ema_cross") + cuda(),
                             Words{"LOCKSTEP_BACKEND=cuda"} + sweep_of("ema_cross", "fast=2:5"),
                             Words{"demo", "--listen", "127.0.0.1:0"} + cuda()}) {
    const Outcome outcome = author.run(no_gpu() + words);
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.err, has(reason));
  }
  // Whether auto looks for a GPU at all depends on the CPU's measured speed.
  const Json automatic = author.json(no_gpu() + large_sweep())["backend"];
  CHECK(automatic["name"] == "simd");
  CHECK_THAT(automatic["fallback_reason"], has(reason) || has("the CPU was done before"));
}

#ifdef LOCKSTEP_STAND_IN

TEST_CASE("where a GPU is visible, a large sweep runs on it") {
  const Outcome listed = run_program({"nvidia-smi", "--list-gpus"}, "env");
  if (listed.status != 0) {
    WARN("SKIPPED: nvidia-smi lists no GPU");
    return;
  }
  const Author author;
  const Json result = author.json(large_sweep() + cuda());
  CHECK(result["backend"]["fallback_reason"].is_null());
  CHECK(result["backend"]["name"] == "cuda");
  CHECK(result["digest"] == author.json(large_sweep() + Words{"--backend", "simd"})["digest"]);
}

TEST_CASE("the driver is loaded only for a job that is to run on it") {
  const Author author;
  const auto loads_driver = [&](const Words& words) {
    const Outcome outcome = author.run(Words{LOCKSTEP_STAND_IN_PATH, "LD_DEBUG=files"} + words);
    REQUIRE(outcome.status == 0);
    return outcome.err.find("libcuda") != std::string::npos;
  };
  CHECK_FALSE(loads_driver({"--help"}));
  CHECK_FALSE(loads_driver(backtest_of("ema_cross")));
  CHECK_FALSE(loads_driver(sweep_of("ema_cross", "fast=2:500")));
  CHECK(loads_driver({"doctor"}));
}

TEST_CASE("a user's module carries a CUDA variant, which runs with no compiler") {
  const Author author;
  author.folder.write("it's $mine.hpp",
                      read_file(LOCKSTEP_SOURCE "/tests/strategies/restless.hpp"));
  CHECK(author.json({"strategy", "build", "it's $mine.hpp", "--out", "my.so"})["variants"].back() ==
        "cuda");
  std::filesystem::remove_all(author.folder / "cache");
  const Words bare = no_compiler + Words{LOCKSTEP_STAND_IN_PATH};
  CHECK(author.json(bare + Words{"doctor", "--strategy", "my.so"})["modules"]
            .back()["backends"]
            .back() == "cuda");

  for (const Words& job : {backtest_of("my.so"),
                           sweep_of("my.so", "seed=1:50") + Words{"--data", "BTC_USDT-1h.csv"}}) {
    const Json result = author.json(bare + job + cuda());
    CHECK(result["backend"]["name"] == "cuda");
    CHECK(result["digest"] == author.json(job)["digest"]);
  }
}

TEST_CASE("a plain strategy gets a CUDA variant once its functions are marked, and is told so") {
  const Author author;
  const std::string plain = R"(#include "strategy/strategy.hpp"
using namespace lockstep;
struct Plain {
  static constexpr const char* name = "plain";
  double warmup() const { return 0; }
  void on_candle(const Candle& candle, const Position<double>&, Orders<double>& orders) {
    if (candle.close > candle.open) orders.enter_long(true);
  }
};
LOCKSTEP_STRATEGY(Plain);
)";
  const Words build{"strategy", "build", "plain.hpp"};
  author.folder.write("plain.hpp", plain);
  CHECK_THAT(author.json(build)["why_no_cuda"], has("Plain::on_candle") && has("LOCKSTEP_FN"));
  const Outcome refused =
      author.run(Words{LOCKSTEP_STAND_IN_PATH} + backtest_of("plain.so") + cuda());
  CHECK(refused.status == 1);
  CHECK_THAT(refused.err, has("plain.so has no CUDA variant"));

  author.folder.write("plain.hpp", replaced(plain, "void on", "LOCKSTEP_FN void on"));
  CHECK_THAT(author.json(Words{"CUDACXX=no-such-nvcc"} + build)["why_no_cuda"], has("no nvcc"));
  CHECK(author.json(build)["variants"] == Json::array({"scalar", "cuda"}));
}

TEST_CASE("what nvcc would compile wrongly gets no CUDA variant, and a reason") {
  const auto [mark, stop, reason] = GENERATE(table<std::string, std::string, std::string>(
      {{"LOCKSTEP_FN", "std::log(candle.close) / 100", "std::log"},
       {"LOCKSTEP_FN", "stop_on(candle.time % 2)", "only on the host"},
       {"", "0.1", "its constructor"}}));
  const Author author;
  author.folder.write("odd.hpp", R"(#include <cmath>
#include "strategy/strategy.hpp"
using namespace lockstep;
constexpr std::array stops{0.01, 0.02};
constexpr double stop_on(long index) { return stops[index]; }
struct Odd {
  static constexpr const char* name = "odd";
  static constexpr std::array params{float_param("level", 1, 0, 9)};
  double level;
  )" + mark + R"( Odd(double given) : level(given) {}
  double warmup() const { return 0; }
  LOCKSTEP_FN void on_candle(const Candle& candle, const Position<double>&, Orders<double>& orders) {
    orders.enter_long(candle.close > level);
    orders.stop_loss()" + stop + R"();
  }
};
LOCKSTEP_STRATEGY(Odd);
)");
  CHECK_THAT(author.json({"strategy", "build", "odd.hpp"})["why_no_cuda"], has(reason));
}

TEST_CASE("a GPU that fails in a job which asked for it fails the job") {
  const auto [fault, said] = GENERATE(
      table<std::string, std::string>({{"STAND_IN_FAILING_LAUNCH=2", "cuLaunchKernel failed"},
                                       {"STAND_IN_FAULTY_LAUNCH=2", "differs from the CPU's"}}));
  const Outcome outcome = Author().run(Words{LOCKSTEP_STAND_IN_PATH, fault} +
                                       sweep_of("ema_cross", "fast=2:9") + cuda());
  CHECK(outcome.status == 1);
  CHECK(outcome.out.empty());
  CHECK_THAT(outcome.err, has(said));
}

TEST_CASE("a GPU that fails in the daemon moves evaluation to the CPU, and changes no trade") {
  const Author author;
  const auto demo = [&](const std::string& fault, const std::string& state) {
    return author.run(Words{LOCKSTEP_STAND_IN_PATH, fault, "demo", "--data", "ETH_USDT-1h.csv",
                            "--to", "2024-02-01", "--speed", "max", "--paper-fills", "candle",
                            "--listen", "127.0.0.1:0", "--exit-when-done", "--json", "--state",
                            state} +
                      cuda());
  };
  const Json sound = parse_json(demo("NO_FAULT=1", "sound").out);
  CHECK(sound["backend"]["name"] == "cuda");

  // The second launch fails, because the first is the probe of the device.
  const Outcome outcome =
      demo(GENERATE("STAND_IN_FAILING_LAUNCH=2", "STAND_IN_FAULTY_LAUNCH=2"), "failing");
  const Json status = parse_json(outcome.out);
  CHECK(status["backend"]["name"] == "simd");
  CHECK_THAT(status["backend"]["fallback_reason"], has("cannot run on cuda"));
  CHECK(status["evaluation_error"].is_null());
  CHECK(status["closed_trades"] > 5);
  for (const char* key : {"closed_trades", "equity", "digest"}) CHECK(status[key] == sound[key]);
  CHECK_THAT(outcome.err, has("evaluation has moved to simd"));
  CHECK(JournalReader(author.folder / "failing")
            .database()
            .integer("SELECT count(*) FROM notices WHERE kind = 'backend_changed'") == 1);
}

#endif

}  // namespace lockstep::test
