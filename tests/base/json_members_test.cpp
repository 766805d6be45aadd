#include "base/json_members.hpp"

#include <array>
#include <map>
#include <set>
#include <vector>

#include "support/catch.hpp"

namespace lockstep::described {

LOCKSTEP_NAMED_ENUM(Colour, red, green);

struct Inner {
  double amount = 7;
  bool operator==(const Inner&) const = default;
};
BOOST_DESCRIBE_STRUCT(Inner, (), (amount))

struct Outer {
  std::string name;
  Colour colour = Colour::red;
  std::optional<Inner> maybe;
  std::vector<Inner> list;
  std::set<std::string> words;
  std::map<std::string, int> by_name;
  std::map<int, Colour> by_number;
  std::array<int, 2> two{};
  bool operator==(const Outer&) const = default;
};
BOOST_DESCRIBE_STRUCT(Outer, (), (name, colour, maybe, list, words, by_name, by_number, two))

TEST_CASE("a described struct becomes JSON in the order of its members, and comes back") {
  Outer outer{"a", Colour::green, {}, {{1.5}}, {"x", "y"}, {{"k", 1}}, {{2, Colour::red}}, {3, 4}};
  CHECK(to_text(members_json(outer)) ==
        R"({"name":"a","colour":"green","maybe":null,"list":[{"amount":1.5}],"words":["x","y"],)"
        R"("by_name":{"k":1},"by_number":[[2,"red"]],"two":[3,4]})");
  CHECK(members_from_json<Outer>(members_json(outer)) == outer);
  outer.maybe = Inner{2};
  CHECK(members_from_json<Outer>(members_json(outer)) == outer);
}

TEST_CASE("a member whose key is missing is refused, or keeps its default if that is asked for") {
  const Json json = parse_json(R"({"list": [{}]})");
  CHECK_THROWS_AS(members_from_json<Outer>(json), Json::out_of_range);
  CHECK(members_from_json<Outer>(json, MissingKey::keeps_default) == Outer{.list = {Inner{7}}});
  CHECK_THROWS_AS(members_from_json<Colour>("blue"), InputError);
}

}  // namespace lockstep::described
