#include <regex>

#include "base/json.hpp"
#include "support/author.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

void succeed(const std::string& program, const Words& arguments) {
  const Outcome outcome = run_program(arguments, program);
  CAPTURE(program, outcome.out, outcome.err);
  REQUIRE(outcome.status == 0);
}

/// Installs the build into `scratch`, and returns the prefix.
std::string install_into(const Scratch& scratch) {
  succeed("cmake", {"--install", std::filesystem::path(LOCKSTEP_PROGRAM).parent_path(), "--prefix",
                    scratch / "usr"});
  return scratch / "usr";
}

}  // namespace

TEST_CASE("the installed units pass systemd's own checks, and differ in their names alone") {
  const Scratch scratch;
  const std::string prefix = install_into(scratch);
  const std::string units = prefix + "/lib/systemd/system/";
  const std::string general =
      std::regex_replace(read_file(units + "lockstep@.service"), std::regex(R"( \(%i\))"), "");
  CHECK(std::regex_replace(general, std::regex("%i"), "lockstep") ==
        read_file(units + "lockstep.service"));

  // systemd looks for programs in the system's folders only.
  const std::string placed =
      std::regex_replace(general, std::regex("=lockstep run"), "=" + prefix + "/bin/lockstep run");
  std::filesystem::create_directory(scratch / "lockstep@gpu.service.d");
  std::filesystem::copy(prefix + "/share/lockstep/gpu.conf", scratch / "lockstep@gpu.service.d");
  std::filesystem::copy(units + "lockstep-gpu.service", scratch / "");
  for (const char* name : {"lockstep@plain.service", "lockstep@gpu.service"}) {
    const std::string unit = scratch.write(name, placed);
    const Outcome verified = run_program({"verify", unit}, "systemd-analyze");
    CHECK_THAT(verified.out + verified.err, Catch::Matchers::Equals(""));
    CHECK(verified.status == 0);
    succeed("systemd-analyze", {"security", "--offline=true", "--threshold=20", unit});
  }

  // At this level of logging, systemd prints each unit as it has understood it.
  const Outcome understood = run_program(
      {"SYSTEMD_LOG_LEVEL=debug", "systemd-analyze", "verify", scratch / "lockstep@gpu.service"},
      "env");
  CHECK_THAT(understood.out, has("Wants: lockstep-gpu.service") &&
                                 has("After: lockstep-gpu.service") && !has("ExecStartPre"));
  const Outcome devices =
      run_program({"verify", scratch / "lockstep-gpu.service"}, "systemd-analyze");
  CHECK_THAT(devices.out + devices.err, Catch::Matchers::Equals(""));
  CHECK(devices.status == 0);
}

TEST_CASE("another CMake project builds a strategy with the installed package") {
  const Author author;
  const std::string prefix = install_into(author.folder);
  author.json({"strategy", "new", "mine.hpp"});
  author.folder.write("use.cpp", "#include \"mine.hpp\"\nint main() {}\n");
  author.folder.write("CMakeLists.txt", R"(
    cmake_minimum_required(VERSION 3.22)
    project(mine CXX)
    find_package(Lockstep 0.1 REQUIRED)
    lockstep_add_strategy(mine mine.hpp)
    add_executable(use use.cpp)
    target_link_libraries(use Lockstep::strategy))");
  succeed("cmake", {"-GNinja", "-S", author.folder / "", "-B", author.folder / "build",
                    "-DCMAKE_PREFIX_PATH=" + prefix});
  // nvcc is hidden, because compiling device code would take most of a minute.
  succeed("env", {"CUDACXX=no-such-nvcc", "cmake", "--build", author.folder / "build"});
  CHECK(author.json(no_compiler + backtest_of("build/mine.so")).at("metrics").at("trades") > 0);
}

TEST_CASE("the man page and the completion know the commands and their flags") {
  const Scratch scratch;
  const Outcome page = run_program(
      {"--warnings", "-l", scratch.write("lockstep.1", run_program({"manual"}).out)}, "man");
  CHECK_THAT(page.err, Catch::Matchers::Equals(""));
  CHECK_THAT(page.out, has("lockstep data download") && has("--exit-when-done"));

  const std::string script = scratch.write("completion", run_program({"completion"}).out);
  const auto offered = [&](const Words& typed) {
    return run_program(
               Words{
                   "-c",
                   R"(. "$0"; COMP_WORDS=(lockstep "$@"); COMP_CWORD=$#; _lockstep; echo ${COMPREPLY[*]})",
                   script} +
                   typed,
               "bash")
        .out;
  };
  CHECK(offered({"bac"}) == "backtest backup\n");
  CHECK(offered({"data", "d"}) == "download\n");
  CHECK(offered({"run", "--config", "data", "--e"}) == "--exit-when-done\n");
  CHECK(offered({"run", "--config", ""}) == "\n");
}

TEST_CASE("init writes a configuration that passes the check, and replaces nothing") {
  const Author author;
  REQUIRE(author.run({"init"}).status == 0);
  CHECK_THAT(author.run({"check", "--config", "lockstep.toml"}).out,
             has("paper trading") && has("BTC/USDT 5m"));
  CHECK_THAT(author.run({"init"}).err, has("exists already"));
  CHECK_THAT(author.run({"init", "--config", "odd.toml", "--timeframe", "7m"}).err, has("7m"));
  CHECK_FALSE(std::filesystem::exists(author.folder / "odd.toml"));

  const std::string odd = "a \"b\" @pairs@.toml";
  REQUIRE(author
              .run({"init", "--config", odd, "--venue", "oanda", "--pairs", "XAU/USD",
                    "--timeframe", "1h", "--strategy", "gold_breakout"})
              .status == 0);
  CHECK_THAT(author.run({"check", "--config", odd}).err, has("credentials/token"));
  std::filesystem::create_directory(author.folder / "credentials");
  author.folder.write("credentials/token", "made-up");
  CHECK_THAT(author.run({"check", "--config", odd}).out,
             has("XAU/USD 1h") && has("a \"b\" @pairs@-state"));
}

}  // namespace lockstep::test
