// Packs values into bytes for another process of the very same program. They are never stored.
#pragma once

#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <boost/describe/class.hpp>
#include <boost/describe/members.hpp>

namespace lockstep {
namespace packing {

/// Stands for the initialiser of any member.
template <class Member>
struct AnyValue {
  template <class Value>
  operator Value() const;
};

template <class Value, class Visit, template <class...> class List, class... Members>
void visit_listed(Value& value, const Visit& visit, List<Members...> /*members*/) {
  static_assert(
      !requires { std::remove_const_t<Value>{AnyValue<Members>{}..., AnyValue<void>{}}; },
      "a member is missing from this struct's BOOST_DESCRIBE_STRUCT, and would not be packed");
  (visit(value.*Members::pointer), ...);
}

template <class Value, class Visit>
void visit_members(Value& value, const Visit& visit) {
  if constexpr (requires { value.first; }) {
    visit(value.first);
    visit(value.second);
  } else {
    using boost::describe::describe_members;
    visit_listed(value, visit,
                 describe_members<std::remove_const_t<Value>, boost::describe::mod_public>{});
  }
}

/// A pair always goes member by member, since a map's are read so.
template <class Value>
concept Plain = std::is_trivially_copyable_v<Value> && !requires(Value value) { value.first; };

/// A string or a vector whose elements can all be copied at once.
template <class Value>
concept Flat = requires(Value value) { value.data(); } && Plain<typename Value::value_type>;

}  // namespace packing

template <class Value>
void pack_into(std::string& bytes, const Value& value) {
  if constexpr (packing::Plain<Value>) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else if constexpr (packing::Flat<Value>) {
    pack_into(bytes, value.size());
    bytes.append(reinterpret_cast<const char*>(value.data()), value.size() * sizeof *value.data());
  } else if constexpr (requires { value.begin(); }) {
    pack_into(bytes, value.size());
    for (const auto& element : value) pack_into(bytes, element);
  } else {
    packing::visit_members(value, [&](const auto& member) { pack_into(bytes, member); });
  }
}

/// Takes strings, containers, pairs, described structs, and plain values that hold no address.
template <class... Values>
std::string packed(const Values&... values) {
  std::string bytes;
  (pack_into(bytes, values), ...);
  return bytes;
}

/// Gives the values back in their order. Throws std::runtime_error when the bytes run out.
class Unpacker {
 public:
  explicit Unpacker(std::string bytes) : bytes_(std::move(bytes)) {}

  template <class Value>
  Value take() {
    Value value{};
    read(value);
    return value;
  }

 private:
  template <class Value>
  void read(Value& value) {
    if constexpr (packing::Plain<Value>) {
      copy_to(&value, sizeof value);
    } else if constexpr (packing::Flat<Value>) {
      value.resize(within_rest(take<std::size_t>()));
      copy_to(value.data(), value.size() * sizeof *value.data());
    } else if constexpr (requires { value.begin(); }) {
      for (std::size_t left = within_rest(take<std::size_t>()); left > 0; --left)
        read_element(value);
    } else {
      packing::visit_members(value, [this](auto& member) { this->read(member); });
    }
  }

  template <class Container>
  void read_element(Container& container) {
    if constexpr (requires { typename Container::mapped_type; }) {
      read(container[take<typename Container::key_type>()]);
    } else {
      container.insert(container.end(), take<typename Container::value_type>());
    }
  }

  std::size_t within_rest(std::size_t size) const;
  void copy_to(void* place, std::size_t size);

  std::string bytes_;
  std::size_t taken_ = 0;
};

}  // namespace lockstep
