#include "readers.hpp"

#include <random>

#include "support/catch.hpp"
#include "support/files.hpp"

namespace lockstep::test {

TEST_CASE("a damaged file is read soundly or refused, and never crashes a reader") {
  std::mt19937 random(1);
  std::size_t accepted = 0;
  std::size_t refused = 0;
  for (const auto& entry :
       std::filesystem::directory_iterator(LOCKSTEP_SOURCE "/tests/fuzz/seeds")) {
    const std::string seed = read_file(entry.path());
    for (int round = 0; round < 1000; ++round) {
      std::string input = seed;
      for (int edit = 0; edit < round % 4; ++edit) {
        const std::size_t place = 1 + random() % (input.size() - 1);
        input.replace(place, random() % 3, seed.substr(random() % seed.size(), 1 + random() % 2));
      }
      CAPTURE(input);
      ++(try_a_reader(input) ? accepted : refused);
    }
  }
  CHECK(accepted > 1000);
  CHECK(refused > 1000);
}

}  // namespace lockstep::test
