#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

#include "base/json_fwd.hpp"
#include "support/files.hpp"

namespace lockstep::test {

using Words = std::vector<std::string>;

Words operator+(Words first, const Words& second);

/// Polls until `condition` holds. Throws after a time long enough for the slowest machine.
void wait_until(const std::string& what, const std::function<bool()>& condition);

/// A running program, killed with this object if it has not ended.
class Process {
 public:
  explicit Process(const Words& arguments, const std::string& program = LOCKSTEP_PROGRAM);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  /// Waits for the end, and returns the exit status, or 128 plus the signal that ended the program.
  int wait();
  int stop(int signal);
  void send(int signal);

  std::string out() const { return read_file(scratch_ / "out"); }
  std::string err() const { return read_file(scratch_ / "err"); }

  /// Waits for `text` on either stream, and returns the rest of its line.
  std::string await(const std::string& text);
  /// Waits for the first address that it prints, and returns it as http://127.0.0.1:PORT.
  std::string url();

 private:
  bool ended();

  Scratch scratch_;
  pid_t pid_ = 0;
  std::optional<int> status_;
};

struct Outcome {
  int status;
  std::string out;
  std::string err;
};

Outcome run_program(const Words& arguments, const std::string& program = LOCKSTEP_PROGRAM);
/// Adds --json, and throws unless the command succeeds.
Json run_for_json(const Words& arguments);
Json get_json(const std::string& url, const std::string& target);

}  // namespace lockstep::test
