#pragma once

#include <filesystem>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <vector>

#include "backtest/compiler/image.hpp"
#include "base/system/temporary_folder.hpp"

namespace lockstep {

/// Thrown when the compiler fails. The message is all that the compiler printed.
struct CompileFailure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Runs the user's C++ compiler in a scratch folder that holds Lockstep's headers. Only one thread
/// may use an instance.
class Compiler {
 public:
  using Words = std::vector<std::string>;

  /// Throws an InputError if no compiler is found. After `stop`, its calls fail at once.
  explicit Compiler(std::stop_token stop = {});

  /// Lists `main` and the files that it includes, relative to its folder. Lockstep's and the
  /// system's headers are left out. `main` must be absolute.
  std::vector<std::filesystem::path> files_of(const std::filesystem::path& main) const;

  /// Throws std::runtime_error when there is no nvcc.
  std::string compile_for_gpu(const std::filesystem::path& main) const;

  // These two return the bytes of the object file and of the library.
  std::string compile(const std::filesystem::path& main, const Variant& variant) const;
  std::string link(const std::string& object, const Sections& sections) const;

  struct Made {
    std::string bytes;
    std::string messages;
  };

  bool is_clang() const;
  /// Builds the program of kernels/user/probe/ for this strategy, with these further flags.
  Made probe(const std::filesystem::path& main, const Words& flags) const;
  /// Runs the compiler on the probe's source with flags that make no file, and returns its output.
  std::string inspect(const std::filesystem::path& main, const Words& flags) const;

 private:
  void put(const std::filesystem::path& name, std::string_view bytes) const;
  /// Runs a command, and returns what it printed.
  std::string execute(const Words& command, const Words& arguments) const;
  /// Runs a command that writes a file, and returns that file's bytes too.
  Made run(const Words& command, Words arguments) const;
  /// Writes the unit, and returns the arguments that compile it after the user's file.
  Words arguments_for(const std::filesystem::path& main, std::string_view unit,
                      const Words& flags) const;
  Words probe_arguments(const std::filesystem::path& main, Words flags) const;

  Words command_;
  std::stop_token stop_;
  TemporaryFolder folder_;
};

}  // namespace lockstep
