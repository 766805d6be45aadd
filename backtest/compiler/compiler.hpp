#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

#include "backtest/compiler/image.hpp"
#include "base/system/temporary_folder.hpp"

namespace lockstep {

/// Its message is all that the compiler printed.
struct CompileFailure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The user's C++ compiler, in a scratch folder that holds Lockstep's headers. For one thread.
class Compiler {
 public:
  using Words = std::vector<std::string>;

  /// Throws an InputError when there is none.
  Compiler();

  /// The file itself and what it includes, but for libraries, from its folder. `main` is absolute.
  std::vector<std::filesystem::path> files_of(const std::filesystem::path& main) const;

  /// Throws std::runtime_error when there is no nvcc.
  std::string compile_for_gpu(const std::filesystem::path& main) const;

  // These two return the bytes of what they made.
  std::string compile(const std::filesystem::path& main, const Variant& variant) const;
  std::string link(const std::string& object, const Sections& sections) const;

  struct Made {
    std::string bytes;
    std::string messages;
  };

  bool is_clang() const;
  /// The program of kernels/user/probe/, compiled with these further flags.
  Made probe(const std::filesystem::path& main, const Words& flags) const;
  /// What it prints for the probe's source, given flags with which it makes no file.
  std::string inspect(const std::filesystem::path& main, const Words& flags) const;

 private:
  void put(const std::filesystem::path& name, std::string_view bytes) const;
  /// Returns what it printed.
  std::string execute(const Words& command, const Words& arguments) const;
  /// For a command that writes a file.
  Made run(const Words& command, Words arguments) const;
  /// Writes the unit, and returns the arguments that compile it after the user's file.
  Words arguments_for(const std::filesystem::path& main, std::string_view unit,
                      const Words& flags) const;
  Words probe_arguments(const std::filesystem::path& main, Words flags) const;

  Words command_;
  TemporaryFolder folder_;
};

}  // namespace lockstep
