#pragma once

#include <string>
#include <utility>

#include "daemon/engine/state.hpp"

namespace lockstep::engine {

/// Collects, in order, the records and the requests that one event gives rise to.
class Outbox {
 public:
  void record(Record record) { actions_.records.push_back(std::move(record)); }
  void note(std::string kind, std::string text, bool is_alert = false) {
    record(Notice{std::move(kind), std::move(text), is_alert});
  }
  void request(Request request) { actions_.requests.push_back(std::move(request)); }

  Actions take() { return std::exchange(actions_, {}); }

 private:
  Actions actions_;
};

}  // namespace lockstep::engine
