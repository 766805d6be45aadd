// Values as bytes, for another process of the very same program. Nothing here is ever stored.
#pragma once

#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

namespace lockstep {

/// Specialised with a function `of`, which ties the members of a type that cannot be copied as
/// bytes.
template <class Value>
struct Members;

template <class First, class Second>
struct Members<std::pair<First, Second>> {
  static auto of(auto& pair) { return std::tie(pair.first, pair.second); }
};

template <class Value>
void pack_into(std::string& bytes, const Value& value) {
  if constexpr (std::is_trivially_copyable_v<Value>) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else if constexpr (requires { value.data(); }) {
    pack_into(bytes, value.size());
    if constexpr (std::is_trivially_copyable_v<typename Value::value_type>) {
      bytes.append(reinterpret_cast<const char*>(value.data()),
                   value.size() * sizeof *value.data());
    } else {
      for (const auto& element : value) pack_into(bytes, element);
    }
  } else {
    std::apply([&](const auto&... members) { (pack_into(bytes, members), ...); },
               Members<Value>::of(value));
  }
}

/// Takes strings, vectors, what has Members, and plain values that hold no address.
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
    if constexpr (std::is_trivially_copyable_v<Value>) {
      copy_to(&value, sizeof value);
    } else if constexpr (requires { value.data(); }) {
      value.resize(within_rest(take<std::size_t>()));
      if constexpr (std::is_trivially_copyable_v<typename Value::value_type>) {
        copy_to(value.data(), value.size() * sizeof *value.data());
      } else {
        for (auto& element : value) read(element);
      }
    } else {
      std::apply([this](auto&... members) { (this->read(members), ...); },
                 Members<Value>::of(value));
    }
  }

  std::size_t within_rest(std::size_t size) const;
  void copy_to(void* place, std::size_t size);

  std::string bytes_;
  std::size_t taken_ = 0;
};

}  // namespace lockstep
