#include "daemon/workers/packed_types.hpp"
#include "support/catch.hpp"

namespace lockstep::test {

TEST_CASE("described structs, maps and sets reach a worker whole, and a cut message is refused") {
  const RoundVerdict sent{.incumbent = {{{"fast", "3"}, {"slow", "9"}}, "fast=3 slow=9"},
                          .won = true,
                          .reason = "it did better",
                          .weights = {{"A/USDT", 0.5}}};
  const std::set<std::string> pairs{"A/USDT", "B/USDT"};
  const std::map<int, double> numbers{{1, 0.25}, {7, -2}};
  const std::string bytes = packed(sent, pairs, numbers);

  Unpacker message(bytes);
  const auto taken = message.take<RoundVerdict>();
  CHECK(taken.incumbent.params == sent.incumbent.params);
  CHECK(taken.incumbent.text == sent.incumbent.text);
  CHECK(taken.challenger.params.empty());
  CHECK((taken.won && taken.reason == sent.reason && taken.weights == sent.weights));
  CHECK(message.take<std::set<std::string>>() == pairs);
  CHECK(message.take<std::map<int, double>>() == numbers);

  CHECK_THROWS_WITH(Unpacker(bytes.substr(0, 30)).take<RoundVerdict>(), has("damaged"));
}

}  // namespace lockstep::test
