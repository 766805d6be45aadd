#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

namespace lockstep {

/// One entry of a program's DWARF debugging information, such as a class or an argument. Entries
/// refer to each other by their offsets, and 0 means none.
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
  std::size_t declaration = 0;  ///< For a definition, the entry that declares it.
  bool is_declaration = false;  ///< True for a static member, for example.
  bool is_artificial = false;   ///< Made by the compiler, like `this`.
  std::vector<std::size_t> children;
};

using DebugEntries = std::map<std::size_t, DebugEntry>;

/// Reads the units of a linked ELF program that are in DWARF 4. The names point into `program`.
/// Throws std::runtime_error for what it cannot read.
DebugEntries debug_entries(std::string_view program);

}  // namespace lockstep
