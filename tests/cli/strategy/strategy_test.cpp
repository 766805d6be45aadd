// `lockstep strategy`, and users' sources and modules, with the real program and compiler.
#include <filesystem>
#include <set>

#include <elf.h>

#include "backtest/names.hpp"
#include "base/json.hpp"
#include "base/system/child_process.hpp"
#include "base/text.hpp"
#include "kernels/backend.hpp"
#include "support/author.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

namespace fs = std::filesystem;

/// A strategy with no parameters, on plain doubles, that holds for as many candles as an included
/// file says.
constexpr const char* holder = R"(#include "strategy/strategy.hpp"
#include "my parts/hold.hpp"
using namespace lockstep;
struct Holder {
  static constexpr const char* name = "holder";
  int held = 0;
  double warmup() const { return 0; }
  void on_candle(const Candle&, const Position<double>& position, Orders<double>& orders) {
    held = position.is_open() ? held + 1 : 0;
    if (held == 0) orders.enter_long(true);
    if (held == hold_candles) orders.exit(true);
  }
};
LOCKSTEP_STRATEGY(Holder);
)";

void write_holder(const Author& author, int candles) {
  fs::create_directory(author.folder / "my parts");
  author.folder.write("my parts/hold.hpp", fmt::format("const int hold_candles = {};\n", candles));
  author.folder.write("it's $mine.hpp", holder);
}

/// How many trades the holder makes: it first enters at the second candle, and each trade takes one
/// candle more than it holds.
std::size_t holder_trades(const Author& author, std::size_t candles) {
  return (read_csv(author.folder / "ETH_USDT-1h.csv").size() - 1 + candles) / (candles + 1);
}

Json code_id(const Author& author, const std::string& strategy) {
  return author.json(no_compiler + Words{"strategy", "list", strategy})["strategies"][0]["code_id"];
}

void check_damaged_modules(const Author& author, const std::string& module) {
  const auto refusal = [&](const std::string& bytes) {
    author.folder.write("other.so", bytes);
    return author.refusal(backtest_of("other.so"));
  };
  for (const std::size_t size : {std::size_t{20}, module.size() / 2, module.size() - 1}) {
    CHECK_THAT(refusal(module.substr(0, size)), has("other.so: is cut short"));
  }
  std::string foreign = module;
  foreign[offsetof(Elf64_Ehdr, e_machine)] = EM_SPARCV9;
  CHECK_THAT(refusal(foreign), has("another processor architecture"));

  const std::string newer = refusal(replaced(module, R"({"abi":1)", R"({"abi":9)"));
  CHECK_THAT(newer, has("module interface 9"));
  std::string older = module;
  older[older.find(R"("recipe":")") + 10] = 'x';
  CHECK_THAT(refusal(older), has("another version of Lockstep"));
  CHECK_THAT(refusal(older), has(R"(lockstep strategy build 'it'\''s $mine.hpp' --out other.so)"
                                 "\n"));
}

}  // namespace

TEST_CASE("strategy list shows the bundled strategies and their ranges") {
  const Json all = run_for_json({"strategy", "list"})["strategies"];
  REQUIRE(all.size() >= 5);
  CHECK(all[0]["name"] == "ema_cross");
  CHECK(all[0]["params"][0] ==
        parse_json(R"({"name":"fast","default":12,"min":2,"max":1000,"whole":true})"));
  const std::string text = run_program({"strategy", "list"}).out;
  const std::string reference = read_file(LOCKSTEP_SOURCE "/docs/strategies.md");
  for (const Json& strategy : all) {
    CHECK_THAT(text, has(strategy["about"]));
    CHECK_THAT(reference, has("| `" + strategy["name"].get<std::string>() + "` |"));
  }
}

TEST_CASE("wrong uses of strategies are refused with their cause") {
  const Author author;
  author.folder.write("my.hpp", "// mine");
  author.folder.write("empty.so", "");
  author.folder.write("wide.hpp", std::string("/\0/\0", 4));
  fs::create_symlink(LOCKSTEP_PROGRAM, author.folder / "program.so");
  const auto [arguments, said] = GENERATE(table<Words, std::string>(
      {{{"strategy"}, "name a strategy command"},
       {{"strategy", "biuld"}, "build"},
       {{"strategy", "build"}, "FILE is required"},
       {{"strategy", "build", "my.hpp", "--outt", "x.so"}, "strategy build has no flag"},
       {{"strategy", "build", "my.hpp", "--out", "my.hpp"}, "like my.so"},
       {{"strategy", "new", "my.hpp"}, "exists already"},
       {{"strategy", "new", "my"}, "like my.py, or my.hpp"},
       {{"strategy", "new", "nowhere/my.hpp"}, "cannot be written"},
       {backtest_of("missing.hpp"), "missing.hpp: cannot be read"},
       {backtest_of("./"), "cannot be read"},
       {backtest_of("empty.so"), "is not a strategy module"},
       {backtest_of("program.so"), "not a strategy module"},
       {backtest_of("wide.hpp"), "neither C++"},
       {no_compiler + backtest_of("my.hpp"), "there is no C++ compiler"},
       {Words{"CXX=no-such-compiler"} + backtest_of("my.hpp"), "which CXX names"},
       {Words{"CXX=c++ -ffast-math"} + backtest_of("my.hpp"), "could change results"},
       {Words{"LOCKSTEP_CACHE=my.hpp/cache"} + backtest_of("my.hpp"), "set LOCKSTEP_CACHE"}}));
  CHECK_THAT(author.refusal(arguments), has(said));
  CHECK(read_file(author.folder / "my.hpp") == "// mine");
}

TEST_CASE("a new strategy works, also when two processes compile it at once") {
  const Author author;
  const std::string file = "2 rsi;@Struct@.hpp";
  REQUIRE(author.run({"strategy", "new", file}).status == 0);
  Process rival(author.command(backtest_of(file) + Words{"--json"}), "env");
  const Json result = author.json(backtest_of(file));
  REQUIRE(rival.wait() == 0);
  CHECK(result["strategy"] == "2_rsi_struct");
  CHECK(result["metrics"]["trades"] > 20);
  CHECK(parse_json(rival.out())["digest"] == result["digest"]);

  // With its filter off, the new strategy is the bundled ema_cross.
  const Words levels{"--set", "stop=0.02", "target=0.04"};
  const Json unfiltered =
      author.json(no_compiler + backtest_of(file) + Words{"--set", "overbought=100"});
  CHECK(unfiltered["metrics"] == author.json(backtest_of("ema_cross") + levels)["metrics"]);
  // The backtests compiled no SIMD variant, so a sweep still needs the compiler.
  CHECK_THAT(author.refusal(no_compiler + sweep_of(file, "fast=5:9")), has("no C++ compiler"));
}

TEST_CASE("a source is compiled again only when it or a file that it includes has changed") {
  const Author author;
  const std::string file = "it's $mine.hpp";
  write_holder(author, 9);
  const Json first = author.json(backtest_of(file));
  CHECK(first["metrics"]["trades"] == holder_trades(author, 9));
  CHECK_THAT(first["backend"]["fallback_reason"], has("no SIMD path"));
  const Json first_id = code_id(author, file);

  write_holder(author, 4);
  CHECK_THAT(author.refusal(no_compiler + backtest_of(file)), has("no C++ compiler"));
  CHECK(author.json(backtest_of(file))["metrics"]["trades"] == holder_trades(author, 4));
  CHECK(code_id(author, file) != first_id);

  write_holder(author, 9);
  CHECK(code_id(author, file) == first_id);
  for (const auto& kept : fs::recursive_directory_iterator(author.folder / "cache")) {
    if (kept.path().extension() == ".so") fs::resize_file(kept, kept.file_size() / 2);
  }
  CHECK(author.json(backtest_of(file))["digest"] == first["digest"]);
}

TEST_CASE("a stale or damaged module is refused, with the command that rebuilds it") {
  const Author author;
  write_holder(author, 9);
  const Json built = author.json({"strategy", "build", "it's $mine.hpp"});
  CHECK(built["variants"] == Json::array({"scalar"}));
  const Words backtest = backtest_of("it's $mine.so");
  CHECK(author.json(backtest)["metrics"]["trades"] == holder_trades(author, 9));
  check_damaged_modules(author, read_file(author.folder / "it's $mine.so"));

  write_holder(author, 4);
  const std::string said = author.refusal(backtest);
  CHECK_THAT(said, has("my parts/hold.hpp has changed"));
  const std::string command = said.substr(said.find("lockstep strategy build"));
  const std::string path = "PATH=" + fs::path(LOCKSTEP_PROGRAM).parent_path().string() + ":" +
                           environment_variable("PATH");
  REQUIRE(run_program({"-C", author.folder / "", "LOCKSTEP_CACHE=cache", path, "sh", "-c", command},
                      "env")
              .status == 0);
  CHECK(author.json(backtest)["metrics"]["trades"] == holder_trades(author, 4));
}

TEST_CASE("a module of a bundled strategy's source has its digests, with no compiler") {
  const Author author;
  // Add code that runs at load time, which each variant compiles with its own instructions.
  author.folder.write("copy.hpp", read_file(LOCKSTEP_SOURCE "/strategy/bundled/ema_roi.hpp") +
                                      "volatile double seed = 2;\ndouble at_load = seed * seed;\n");
  const Json built = author.json({"strategy", "build", "copy.hpp"});
  CHECK(built["name"] == "ema_roi");
  CHECK(built["code_id"] == code_id(author, "copy.hpp"));

  const Author server;
  fs::copy_file(author.folder / "copy.so", server.folder / "copy.so");
  CHECK(built["code_id"] == code_id(server, "copy.so"));
  CHECK(server.json(no_compiler + backtest_of("copy.so"))["digest"] ==
        server.json(backtest_of("ema_roi"))["digest"]);
  const Json expected = server.json(sweep_of("ema_roi", "fast=3:40"))["digest"];
  for (const Simd simd : usable_simd()) {
    const Words choice{"--backend", "simd", "--simd", std::string(name_of(simd))};
    CHECK(server.json(no_compiler + sweep_of("copy.so", "fast=3:40") + choice)["digest"] ==
          expected);
  }
  const std::string exported =
      run_program({"-D", "--defined-only", "-j", server.folder / "copy.so"}, "nm").out;
  CHECK(exported == "lockstep_module_v1\n");

#if defined(__x86_64__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
  if (!find_program("qemu-x86_64")) return;
  const Words without_avx{"-C", server.folder / "", "qemu-x86_64", "-cpu", "Nehalem"};
  const Outcome old = run_program(
      without_avx + Words{LOCKSTEP_PROGRAM} + sweep_of("copy.so", "fast=3:40") + Words{"--json"},
      "env");
  REQUIRE(old.status == 0);
  CHECK_THAT(parse_json(old.out)["backend"]["detail"], has("portable"));
  CHECK(parse_json(old.out)["digest"] == expected);
#endif
}

}  // namespace lockstep::test
