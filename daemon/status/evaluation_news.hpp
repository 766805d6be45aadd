// Puts the outcome of an evaluation into the journal, the status and the log, and obeys its guards.
#pragma once

#include <functional>
#include <string>

#include "daemon/evaluation/evaluation_task.hpp"
#include "daemon/journal/journal.hpp"
#include "daemon/status/status.hpp"

namespace lockstep {

class EvaluationNews {
 public:
  struct Callbacks {
    std::function<void(const std::string& kind, const std::string& text)> note;
    std::function<void(const std::string& why)> pause;
    std::function<void(const std::string& line)> announce;
  };

  EvaluationNews(const Config& config, Journal& journal, StatusBoard& board, Callbacks callbacks)
      : config_(config), journal_(journal), board_(board), callbacks_(std::move(callbacks)) {}

  /// Returns whether the journal has it. A live daemon goes on without when its disk is full.
  bool on_result(const Evaluated& evaluated);
  void on_failure(const std::string& cause);

 private:
  void act_on_guards(const Json& guards) const;

  const Config& config_;
  Journal& journal_;
  StatusBoard& board_;
  Callbacks callbacks_;
};

}  // namespace lockstep
