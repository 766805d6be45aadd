#pragma once

#include <deque>
#include <mutex>

#include "base/json.hpp"
#include "support/servers/network.hpp"

namespace lockstep::test {

/// Receives webhooks on 127.0.0.1. It answers with `replies` first, and then with 200 or what
/// answer_with() has set.
class Receiver {
 public:
  explicit Receiver(std::deque<HttpResponse> replies = {})
      : replies_(std::move(replies)),
        server_(any_port(), HttpHandlers{.request = [this](const HttpRequest& request) {
                  return answer(request);
                }}) {}

  std::string url() const { return "http://" + server_->address().text(); }
  void answer_with(HttpResponse reply) {
    const std::lock_guard lock(mutex_);
    usual_ = std::move(reply);
  }
  std::vector<HttpRequest> requests() const {
    const std::lock_guard lock(mutex_);
    return requests_;
  }
  /// The text of each alert that came in the generic form, or only of those with this topic.
  std::vector<std::string> texts(const std::string& topic = {}) const {
    std::vector<std::string> all;
    for (const HttpRequest& request : requests()) {
      for (const Json& alert : parse_json(request.body).value("alerts", Json::array())) {
        if (topic.empty() || alert["topic"] == topic) all.push_back(alert["text"]);
      }
    }
    return all;
  }

 private:
  HttpResponse answer(const HttpRequest& request) {
    const std::lock_guard lock(mutex_);
    requests_.push_back(request);
    if (replies_.empty()) return usual_;
    HttpResponse reply = std::move(replies_.front());
    replies_.pop_front();
    return reply;
  }

  mutable std::mutex mutex_;
  std::deque<HttpResponse> replies_;
  HttpResponse usual_;
  std::vector<HttpRequest> requests_;
  Background<HttpServer> server_;
};

}  // namespace lockstep::test
