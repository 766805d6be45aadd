#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

namespace lockstep {

/// A declaration in a program's debugging information. Entries name each other by their offsets,
/// and 0 is none.
struct DebugEntry {
  /// The numbers are DWARF's tags.
  enum class Kind : std::uint16_t {
    class_type = 0x02,
    argument = 0x05,
    member = 0x0d,
    structure = 0x13,
    base = 0x1c,
    function = 0x2e,
    variable = 0x34,
    argument_pack = 0x4107,
  };

  Kind kind{};
  std::string_view name;
  std::size_t line = 0;
  std::size_t type = 0;
  std::size_t declaration = 0;  ///< Of a definition.
  bool is_declaration = false;  ///< As a static member is.
  bool is_artificial = false;   ///< Made by the compiler, as `this` is.
  std::vector<std::size_t> children;
};

using DebugEntries = std::map<std::size_t, DebugEntry>;

/// Reads the units of a linked ELF program that are in DWARF 4. The names point into `program`.
/// Throws std::runtime_error for what it cannot read.
DebugEntries debug_entries(std::string_view program);

}  // namespace lockstep
