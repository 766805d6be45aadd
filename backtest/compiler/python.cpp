#include "backtest/compiler/python.hpp"

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/json.hpp"
#include "base/system/child_process.hpp"
#include "base/system/files.hpp"
#include "base/system/temporary_folder.hpp"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

/// Any Python can run this, so an old one is named before it meets newer syntax.
constexpr const char* python_launcher = R"(
import runpy, sys
if sys.version_info < (3, 11):
    sys.exit("it is Python %d.%d, and 3.11 or newer is needed" % sys.version_info[:2])
sys.path[:1] = [sys.argv[3]]
runpy.run_module("lockstep._tracing", run_name="__main__")
)";

fs::path& chosen_python() {
  static fs::path one;
  return one;
}

fs::path find_python() {
  const std::string named = environment_variable("LOCKSTEP_PYTHON");
  if (named.empty() && !chosen_python().empty()) return chosen_python();
  if (const auto program = find_program(named.empty() ? "python3" : named)) return *program;
  throw InputError(
      "{}; install Python 3.11 or newer, or run lockstep strategy build on a machine that has it, "
      "and use the .so here",
      named.empty() ? "there is no python3 on PATH"
                    : fmt::format("there is no {}, which LOCKSTEP_PYTHON names", excerpt(named)));
}

void unpack_package(const fs::path& folder) {
  for (const EmbeddedFile& file : python_files()) {
    create_directories((folder / file.name).parent_path());
    replace_file(folder / file.name, file.bytes);
  }
  // The whole package needs pandas and the engine. A strategy needs only these names.
  replace_file(folder / "__init__.py",
               "from lockstep import ta\nfrom lockstep.strategy import *\n");
}

}  // namespace

StrategyPath StrategyPath::of(const fs::path& text) {
  constexpr std::string_view mark = ".py:";
  const std::string& whole = text.native();
  const std::size_t at = whole.find(mark);
  if (at == std::string::npos) return {text};
  return {whole.substr(0, at + mark.size() - 1), whole.substr(at + mark.size())};
}

bool is_python(const fs::path& file) {
  return file.extension() == ".py" || file.extension() == ".traced";
}

Translation translate(const fs::path& given, const fs::path& main, const std::string& selection) {
  if (main.extension() == ".traced") return {read_bytes(main), {main.filename()}};
  const fs::path python = blaming(given.string(), find_python);
  const TemporaryFolder folder;
  unpack_package(folder.path() / "lockstep");
  // A fixed seed keeps the order of Python's sets, and so the header and its hash, from changing.
  const ChildResult result = run_child(
      {"/usr/bin/env", "PYTHONHASHSEED=0", "PYTHONUTF8=1", "PYTHONSAFEPATH=", python.string(), "-B",
       "-c", python_launcher, main.string(), selection, absolute(folder.path()).string()},
      folder.path());
  if (result.status != 0) {
    throw InputError("{}: {} could not read it: {}", given.string(), python.string(),
                     result.output);
  }

  const Json answer = parse_json(read_bytes(folder.path() / "answer.json"));
  if (answer.contains("refusal")) {
    std::string refusal = answer.at("refusal");
    if (refusal.starts_with(main.string() + ':'))
      refusal.replace(0, main.string().size(), given.string());
    throw InputError("{}", refusal);
  }
  Translation translation{answer.at("header")};
  for (const std::string file : answer.at("files"))
    translation.files.push_back(fs::path(file).lexically_relative(main.parent_path()));
  return translation;
}

void use_python(fs::path interpreter) { chosen_python() = std::move(interpreter); }

const std::string& translator_id() {
  static const std::string id = [] {
    Digest digest;
    for (const EmbeddedFile& file : python_files()) digest.add_text(file.bytes);
    return digest.finish();
  }();
  return id;
}

}  // namespace lockstep
