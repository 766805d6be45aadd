#include "backtest/compiler/compiler.hpp"

#include <algorithm>

#include "backtest/compiler/diagnostics/place.hpp"
#include "base/error.hpp"
#include "base/system/child_process.hpp"
#include "base/system/files.hpp"
#include "base/text.hpp"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

constexpr const char* without_a_compiler =
    "or run lockstep strategy build on a machine that has one, and use the .so here";

/// CXX may put a launcher first, as in "ccache g++".
std::vector<std::string> command_in(const std::string& cxx) {
  if (const auto program = find_program(cxx)) return {program->string()};
  std::vector<std::string> words;
  for (const std::string_view word : split(cxx, ' ')) {
    if (word.empty()) continue;
    if (word.starts_with('-')) {
      throw InputError("CXX holds the flag {}, which could change results; name only the compiler",
                       excerpt(word));
    }
    const auto program = find_program(word);
    if (!program) {
      throw InputError("there is no C++ compiler {}, which CXX names; correct CXX, {}",
                       excerpt(word), without_a_compiler);
    }
    words.push_back(program->string());
  }
  return words;
}

std::vector<std::string> find_compiler() {
  const std::string cxx(trim(environment_variable("CXX")));
  if (!cxx.empty()) return command_in(cxx);
  for (const char* name : {"c++", "g++", "clang++"}) {
    if (const auto program = find_program(name)) return {program->string()};
  }
  throw InputError(
      "there is no C++ compiler: CXX is not set, and PATH has no c++, g++ or clang++; install g++, "
      "{}",
      without_a_compiler);
}

fs::path find_nvcc() {
  const std::string named = environment_variable("CUDACXX");
  auto program = find_program(named.empty() ? "nvcc" : named);
  if (!program && named.empty()) program = find_program("/usr/local/cuda/bin/nvcc");
  if (program) return *program;
  throw std::runtime_error("there is no nvcc to compile it with; put one on PATH or in CUDACXX");
}

/// Refuses two faults that nvcc compiles without a warning.
void audit_ptx(std::string_view ptx) {
  if (mentions(ptx, "trap;")) {
    throw std::runtime_error(
        "it uses something that exists only on the host, such as a table outside the strategy; "
        "make "
        "that a member");
  }
  if (mentions(ptx, "fma.r") || mentions(ptx, ".approx.")) {
    throw std::runtime_error(
        "it uses a function such as std::log, whose bits differ on a GPU; use natural_log, "
        "exponential and square_root");
  }
}

/// Splits a make rule, as a compiler writes for -MM, into its words.
std::vector<std::string> words_of_rule(std::string_view rule) {
  std::vector<std::string> words(1);
  for (std::size_t at = 0; at < rule.size(); ++at) {
    const std::string_view two = rule.substr(at, 2);
    if (two == "\\ " || two == "\\\t" || two == "\\#" || two == "$$") {
      words.back() += rule[++at];
    } else if (two == "\\\n" || rule[at] == ' ' || rule[at] == '\n') {
      words.emplace_back();
    } else {
      words.back() += rule[at];
    }
  }
  return words;
}

[[noreturn]] void fail_with(const std::string& compiler, const std::string& output) {
  if (!output.empty()) throw CompileFailure(output);
  throw InputError("{} made nothing and said nothing; set CXX to a C++20 compiler", compiler);
}

}  // namespace

Compiler::Compiler(std::stop_token stop) : command_(find_compiler()), stop_(std::move(stop)) {
  for (const EmbeddedFile& header : library_headers()) {
    put(fs::path("lockstep") / header.name, header.bytes);
  }
}

std::vector<fs::path> Compiler::files_of(const fs::path& main) const {
  std::vector<fs::path> files{main.filename()};
  const std::string rule = run(command_, arguments_for(main, "", {"-MM"})).bytes;
  for (const fs::path file : words_of_rule(rule)) {
    // Lockstep's own headers lie in the scratch folder, and have relative paths.
    if (!file.is_absolute()) continue;
    const fs::path name = file.lexically_relative(main.parent_path());
    if (std::ranges::count(files, name) == 0) files.push_back(name);
  }
  return files;
}

std::string Compiler::compile(const fs::path& main, const Variant& variant) const {
  Words flags = variant.flags;
  flags.emplace_back("-c");
  return run(command_, arguments_for(main, variant.unit, flags)).bytes;
}

std::string Compiler::compile_for_gpu(const fs::path& main) const {
  const Variant variant = cuda_variant();
  if (variant.flags.empty()) {
    throw std::runtime_error("this Lockstep was built without the CUDA Toolkit");
  }
  // nvcc starts its own steps through a shell, so the user's path is not among its arguments.
  // The builder has refused the characters that could end this line.
  put("unit.cu", fmt::format("#include <kernels/user/prelude.hpp>\n#include \"{}\"\n{}",
                             main.string(), variant.unit));
  Words words = variant.flags;
  words.insert(words.end(), {fmt::format("-DLOCKSTEP_KERNELS=lockstep_{}", user_kernels_name),
                             "--threads=0", "--keep", "-Ilockstep", "unit.cu"});
  std::string image = run({find_nvcc().string()}, words).bytes;
  audit_ptx(read_bytes(folder_.path() / "unit.ptx"));
  return image;
}

std::string Compiler::link(const std::string& object, const Sections& sections) const {
  std::string assembly = ".section .note.GNU-stack,\"\",%progbits\n";
  for (const auto& [name, bytes] : sections) {
    put(name, bytes);
    assembly += fmt::format(".section {0},\"a\",%progbits\n.incbin \"{0}\"\n", name);
  }
  put("sections.s", assembly);
  put("strategy.o", object);
  // Hidden visibility alone leaves the standard library's templates exported.
  put("exports.map", fmt::format("{{ global: {}; local: *; }};\n", module_entry_name));
  return run(command_, {"-shared", "strategy.o", "sections.s", "-Wl,--version-script=exports.map",
                        "-Wl,--as-needed", "-Wl,--no-undefined"})
      .bytes;
}

bool Compiler::is_clang() const {
  put("empty.cpp", "");
  return mentions(run(command_, {"-dM", "-E", "empty.cpp"}).bytes, "#define __clang__ ");
}

Compiler::Made Compiler::probe(const fs::path& main, const Words& flags) const {
  Words words = probe_arguments(main, flags);
  words.insert(words.end(), {"-gdwarf-4", "-c"});
  Made object = run(command_, words);
  put("probe.o", object.bytes);
  put("main.cpp", "#include <kernels/user/probe/main_unit.hpp>\n");
  Made program = run(command_, {"-std=c++20", "-Ilockstep", "main.cpp", "probe.o",
                                "-Wl,--compress-debug-sections=none"});
  return {std::move(program.bytes), std::move(object.messages)};
}

std::string Compiler::inspect(const fs::path& main, const Words& flags) const {
  return execute(command_, probe_arguments(main, flags));
}

void Compiler::put(const fs::path& name, std::string_view bytes) const {
  const fs::path file = folder_.path() / name;
  create_directories(file.parent_path());
  replace_file(file, bytes);
}

std::string Compiler::execute(const Words& command, const Words& arguments) const {
  constexpr int last_own_status = 125;
  constexpr int nvcc_failure = 255;
  Words words = command;
  words.insert(words.end(), arguments.begin(), arguments.end());
  ChildResult result = run_child(words, folder_.path(), stop_);
  if (result.status > last_own_status && result.status != nvcc_failure) {
    throw std::runtime_error(fmt::format("the compiler {} was stopped, with status {}\n{}",
                                         command.back(), result.status, result.output));
  }
  if (result.status != 0) fail_with(command.back(), result.output);
  return std::move(result.output);
}

Compiler::Made Compiler::run(const Words& command, Words arguments) const {
  const fs::path made = folder_.path() / "made";
  remove(made);
  arguments.insert(arguments.end(), {"-o", "made"});
  std::string messages = execute(command, arguments);
  if (!exists(made)) fail_with(command.back(), messages);
  return {read_bytes(made), std::move(messages)};
}

/// The user's path is passed as an argument and never written into a source, so it needs no
/// quoting.
Compiler::Words Compiler::arguments_for(const fs::path& main, std::string_view unit,
                                        const Words& flags) const {
  put("unit.cpp", unit);
  Words words = common_flags();
  words.insert(words.end(), {"-Ilockstep", "-include", "lockstep/kernels/user/prelude.hpp"});
  words.insert(words.end(), flags.begin(), flags.end());
  words.insert(words.end(), {"-include", main.string(), "unit.cpp"});
  return words;
}

Compiler::Words Compiler::probe_arguments(const fs::path& main, Words flags) const {
  flags.insert(flags.end(), {"-O0", "-fno-omit-frame-pointer", "-include",
                             "lockstep/kernels/user/probe/monitored.hpp"});
  return arguments_for(main, "#include <kernels/user/probe/strategy_unit.hpp>\n", flags);
}

}  // namespace lockstep
