// Turns a struct into Json and back, member by member, from its BOOST_DESCRIBE_STRUCT.
//
//   BOOST_DESCRIBE_STRUCT(Levels, (), (stop, target))
//   members_json(levels)              gives {"stop": 95.0, "target": 0.0}
//   members_from_json<Levels>(json)   gives the struct back
//
// The keys are the members' names, in the description's order, so renaming a member changes a
// format. Describe a struct only once in the whole program, and in its own namespace.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include <boost/describe/class.hpp>
#include <boost/describe/members.hpp>

#include "base/json.hpp"
#include "base/names.hpp"

namespace lockstep {

/// What reading does about a member whose key the JSON lacks.
enum class MissingKey : std::uint8_t { throws, keeps_default };

/// Specialise this, with the same two functions, for a type that has a form of its own.
/// Enumerations go by name, an empty optional is null, a map with string keys is an object, and any
/// other container or pair is an array.
template <class Value>
struct JsonForm {
  static Json write(const Value& value);
  static void read(const Json& json, Value& value, MissingKey missing);
};

template <class Value>
Json members_json(const Value& value) {
  return JsonForm<Value>::write(value);
}

/// Throws a Json::exception for a missing key or a wrong type, and an InputError for a wrong name.
template <class Value>
Value members_from_json(const Json& json, MissingKey missing = MissingKey::throws) {
  Value value{};
  JsonForm<Value>::read(json, value, missing);
  return value;
}

namespace json_members {

template <class Value>
concept Described = boost::describe::has_describe_members<Value>::value;
template <class Value>
concept Container = !std::is_same_v<Value, std::string> && !std::is_same_v<Value, Json> &&
                    requires(Value value) { value.begin(); };
template <class Value>
concept Map = requires { typename Value::mapped_type; };
template <class Value>
concept StringMap =
    Container<Value> && Map<Value> && std::is_same_v<typename Value::key_type, std::string>;

template <class Value>
using MembersOf = boost::describe::describe_members<Value, boost::describe::mod_public |
                                                               boost::describe::mod_inherited>;

template <class Value, template <class...> class List, class... Members>
Json write_members(const Value& value, List<Members...> /*members*/) {
  Json json = Json::object();
  ((json[Members::name] = members_json(value.*Members::pointer)), ...);
  return json;
}

template <class Member>
void read_member(const Json& json, const char* name, Member& member, MissingKey missing) {
  if (missing == MissingKey::throws || json.contains(name))
    JsonForm<Member>::read(json.at(name), member, missing);
}

template <class Value, template <class...> class List, class... Members>
void read_members(const Json& json, Value& value, MissingKey missing, List<Members...> /*all*/) {
  (read_member(json, Members::name, value.*Members::pointer, missing), ...);
}

}  // namespace json_members

template <class Value>
Json JsonForm<Value>::write(const Value& value) {
  if constexpr (json_members::Described<Value>) {
    return json_members::write_members(value, json_members::MembersOf<Value>{});
  } else if constexpr (std::is_enum_v<Value>) {
    return std::string(name_of(value));
  } else if constexpr (json_members::StringMap<Value>) {
    Json json = Json::object();
    for (const auto& [key, element] : value) json[key] = members_json(element);
    return json;
  } else if constexpr (json_members::Container<Value>) {
    Json json = Json::array();
    for (const auto& element : value) json.push_back(members_json(element));
    return json;
  } else {
    return value;
  }
}

template <class Value>
void JsonForm<Value>::read(const Json& json, Value& value, MissingKey missing) {
  if constexpr (json_members::Described<Value>) {
    json_members::read_members(json, value, missing, json_members::MembersOf<Value>{});
  } else if constexpr (std::is_enum_v<Value>) {
    value = from_name<Value>(json.get<std::string>());
  } else if constexpr (json_members::StringMap<Value>) {
    value.clear();
    for (const auto& [key, element] : json.get_ref<const Json::object_t&>())
      value.emplace(key, members_from_json<typename Value::mapped_type>(element, missing));
  } else if constexpr (json_members::Map<Value>) {
    using Item = std::pair<typename Value::key_type, typename Value::mapped_type>;
    value.clear();
    for (const Json& item : json.get_ref<const Json::array_t&>())
      value.insert(members_from_json<Item>(item, missing));
  } else if constexpr (json_members::Container<Value> && requires { value.clear(); }) {
    value.clear();
    for (const Json& element : json.get_ref<const Json::array_t&>())
      value.insert(value.end(), members_from_json<typename Value::value_type>(element, missing));
  } else if constexpr (json_members::Container<Value>) {
    for (std::size_t index = 0; index < value.size(); ++index)
      JsonForm<typename Value::value_type>::read(json.at(index), value[index], missing);
  } else {
    value = json.get<Value>();
  }
}

template <class Value>
struct JsonForm<std::optional<Value>> {
  static Json write(const std::optional<Value>& value) {
    return value ? members_json(*value) : Json();
  }
  static void read(const Json& json, std::optional<Value>& value, MissingKey missing) {
    value.reset();
    if (!json.is_null()) value = members_from_json<Value>(json, missing);
  }
};

template <class First, class Second>
struct JsonForm<std::pair<First, Second>> {
  static Json write(const std::pair<First, Second>& pair) {
    return Json::array({members_json(pair.first), members_json(pair.second)});
  }
  static void read(const Json& json, std::pair<First, Second>& pair, MissingKey missing) {
    JsonForm<First>::read(json.at(0), pair.first, missing);
    JsonForm<Second>::read(json.at(1), pair.second, missing);
  }
};

}  // namespace lockstep
