// Simulated time, and a network between a live broker and a simulated account.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <random>

#include "exchange/core/broker_transport.hpp"
#include "simulator/account.hpp"

namespace lockstep::test {

/// Random numbers that are the same on every platform, which the standard's distributions are not.
class Dice {
 public:
  explicit Dice(std::uint32_t seed) : random_(seed) {}

  double fraction() { return static_cast<double>(random_()) / (std::mt19937::max() + 1.0); }
  bool chance(double probability) { return fraction() < probability; }
  std::int64_t below(std::int64_t limit) { return static_cast<std::int64_t>(random_()) % limit; }

 private:
  std::mt19937 random_;
};

/// A simulated clock, with the actions that are due at its later times.
class Agenda {
 public:
  Millis now() const { return now_; }
  void after(Millis wait, std::function<void()> action) {
    due_.emplace(now_ + wait, std::move(action));
  }
  /// Takes the next action that is due by `end`, and moves to its time. Without one it moves to
  /// `end`.
  std::function<void()> take(Millis end);

 private:
  Millis now_ = 1'800'000'000'000;
  std::multimap<Millis, std::function<void()>> due_;
};

/// The network's faults. The numbers are chances for each message.
struct Weather {
  double drop = 0;
  double delay = 0;      ///< A delay lasts up to three seconds, which reorders messages too.
  double repeat = 0;     ///< Only the stream's events are repeated.
  bool cut_off = false;  ///< Nothing connects or arrives.
  /// The stream stays open and says nothing, until it is opened again.
  bool stream_is_deaf = false;
  /// May answer a request in the venue's place, as a proxy does. The venue then never sees it.
  std::function<std::optional<HttpResponse>(const HttpRequest&)> stand_in;
};

/// One process's network. What it has sent still arrives when the process is gone; the replies do
/// not.
class SimulatedTransport final : public BrokerTransport {
 public:
  /// `may_crash` is called before and after each message leaves.
  SimulatedTransport(Agenda& agenda, sim::Account& account, Weather& weather, Dice& dice,
                     std::function<void()> may_crash);
  SimulatedTransport(const SimulatedTransport&) = delete;
  SimulatedTransport& operator=(const SimulatedTransport&) = delete;
  ~SimulatedTransport() override;

  Millis now() const override { return agenda_.now() % 1'000'000'000; }
  void send(HttpRequest request, std::function<void(const Outcome&)> done) override;
  void open_stream(HttpRequest request, StreamHandlers handlers) override;
  void write_stream(std::string text) override;
  void close_stream() override;

 private:
  struct Stream {
    StreamHandlers handlers;
    int connection = 0;
  };

  Millis latency();
  /// Runs `action` later, if the stream is then still this one.
  void on_stream(Millis wait, std::function<void(Stream&)> action);
  void carry_event(const std::string& text);

  Agenda& agenda_;
  sim::Account& account_;
  Weather& weather_;
  Dice& dice_;
  std::function<void()> may_crash_;
  std::shared_ptr<bool> alive_ = std::make_shared<bool>(true);
  std::shared_ptr<Stream> stream_;
};

}  // namespace lockstep::test
