#include <map>

#include "base/json.hpp"
#include "support/author.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

std::vector<std::string> tutorial_blocks(const std::string& language) {
  const std::string page = read_file(LOCKSTEP_SOURCE "/docs/tutorial.md");
  const std::string opening = "```" + language + "\n";
  std::vector<std::string> blocks;
  for (std::size_t at = page.find(opening); at != std::string::npos; at = page.find(opening, at)) {
    at += opening.size();
    blocks.push_back(page.substr(at, page.find("```", at) - at));
  }
  return blocks;
}

}  // namespace

TEST_CASE("every strategy of the tutorial compiles and trades") {
  const Author author;
  std::map<std::string, Json> results;
  for (const std::string& code : tutorial_blocks("cpp") + tutorial_blocks("python")) {
    // The first line is a comment with the file's name.
    const std::size_t name = code.find(' ') + 1;
    const std::string file = code.substr(name, code.find('\n') - name);
    CAPTURE(file);
    author.folder.write(file, code);
    results[file] = author.json(backtest_of(file) + Words{"--data", "BTC_USDT-1h.csv"});
    CHECK(results[file]["metrics"]["trades"] > 10);
  }
  CHECK(results.size() == 5);
  CHECK(results.at("dip.py")["digest"] == results.at("dip.hpp")["digest"]);
  CHECK(results.at("trend_dip.py")["digest"] == results.at("trend_dip.hpp")["digest"]);
  CHECK(results.at("dip.hpp")["digest"] == results.at("plain_dip.hpp")["digest"]);

  const Json plain = author.json(sweep_of("plain_dip.hpp", "period=50:90"));
  const Json lanes = author.json(sweep_of("dip.hpp", "period=50:90"));
  CHECK_THAT(plain["backend"]["fallback_reason"], has("no SIMD path"));
  CHECK(lanes["backend"]["name"] == "simd");
  CHECK(lanes["digest"] == plain["digest"]);

  // Use the source and the scalar back end, which saves building every variant.
  author.folder.write("paper.toml", replaced(tutorial_blocks("toml").at(0), ".so", ".py") +
                                        "[evaluation]\nbackend = \"scalar\"\n");
  CHECK_THAT(author.run({"check", "--config", "paper.toml"}).out, has("trend_dip trend=40"));
}

}  // namespace lockstep::test
