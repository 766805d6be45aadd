#include "backtest/compiler/diagnostics/dwarf.hpp"

#include <cstring>
#include <stdexcept>

#include <fmt/core.h>

#include "backtest/compiler/elf.hpp"

namespace lockstep {
namespace {

// The numbers are those of chapter 7 of the DWARF 4 standard.

// NOLINTNEXTLINE(performance-enum-size): compilers add numbers of their own, above 255
enum class DwarfAttribute : std::uint16_t {
  name = 0x03,
  artificial = 0x34,
  decl_line = 0x3b,
  declaration = 0x3c,
  specification = 0x47,
  type = 0x49,
};

// NOLINTNEXTLINE(performance-enum-size): compilers add numbers of their own, above 255
enum class DwarfForm : std::uint16_t {
  addr = 0x01,
  block2 = 0x03,
  block4 = 0x04,
  data2 = 0x05,
  data4 = 0x06,
  data8 = 0x07,
  string = 0x08,
  block = 0x09,
  block1 = 0x0a,
  data1 = 0x0b,
  flag = 0x0c,
  sdata = 0x0d,
  strp = 0x0e,
  udata = 0x0f,
  ref4 = 0x13,
  sec_offset = 0x17,
  exprloc = 0x18,
  flag_present = 0x19,
};

class DwarfReader {
 public:
  DwarfReader(std::string_view section, std::size_t offset) : section_(section) { take(offset); }

  std::size_t offset() const { return offset_; }

  std::string_view take(std::size_t size) {
    if (size > section_.size() - offset_) {
      throw std::runtime_error("the debugging information is cut short");
    }
    offset_ += size;
    return section_.substr(offset_ - size, size);
  }

  /// Reads a little-endian number. Both architectures that modules are built for are little-endian.
  std::uint64_t fixed(std::size_t size) {
    std::uint64_t value = 0;
    std::memcpy(&value, take(size).data(), size);
    return value;
  }

  std::uint64_t leb128() {
    std::uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
      const std::uint64_t byte = fixed(1);
      if (shift < 64) value |= (byte & 0x7FU) << shift;
      if (byte < 0x80U) return value;
    }
  }

  std::string_view text() {
    const std::string_view found = take(section_.find('\0', offset_) - offset_);
    take(1);
    return found;
  }

 private:
  std::string_view section_;
  std::size_t offset_ = 0;
};

struct Abbreviation {
  DebugEntry::Kind kind{};
  bool has_children = false;
  std::vector<std::pair<DwarfAttribute, DwarfForm>> attributes;
};

std::map<std::uint64_t, Abbreviation> read_abbreviations(DwarfReader reader) {
  std::map<std::uint64_t, Abbreviation> all;
  while (const std::uint64_t code = reader.leb128()) {
    Abbreviation& one = all[code];
    one.kind = static_cast<DebugEntry::Kind>(reader.leb128());
    one.has_children = reader.fixed(1) != 0;
    while (const std::uint64_t attribute = reader.leb128()) {
      one.attributes.emplace_back(static_cast<DwarfAttribute>(attribute),
                                  static_cast<DwarfForm>(reader.leb128()));
    }
    reader.leb128();
  }
  return all;
}

struct DwarfValue {
  std::uint64_t number = 0;
  std::string_view bytes;
};

struct DwarfUnit {
  std::size_t start;
  std::string_view strings;

  DwarfValue read_value(DwarfReader& reader, DwarfForm form) const {
    using enum DwarfForm;
    // clang-format off
    switch (form) {
      case flag_present: return {.number = 1};
      case data1: case flag: return {.number = reader.fixed(1)};
      case data2: return {.number = reader.fixed(2)};
      case data4: case sec_offset: return {.number = reader.fixed(4)};
      case data8: case addr: return {.number = reader.fixed(8)};
      case sdata: case udata: return {.number = reader.leb128()};
      case ref4: return {.number = start + reader.fixed(4)};
      case string: return {.bytes = reader.text()};
      case strp: return {.bytes = DwarfReader(strings, reader.fixed(4)).text()};
      case block1: return {.bytes = reader.take(reader.fixed(1))};
      case block2: return {.bytes = reader.take(reader.fixed(2))};
      case block4: return {.bytes = reader.take(reader.fixed(4))};
      case block: case exprloc: return {.bytes = reader.take(reader.leb128())};
    }
    // clang-format on
    throw std::runtime_error(
        fmt::format("the debugging information has the unknown form {}", static_cast<int>(form)));
  }

  DebugEntry read_entry(DwarfReader& reader, const Abbreviation& abbreviation) const {
    DebugEntry entry{.kind = abbreviation.kind};
    for (const auto& [attribute, form] : abbreviation.attributes) {
      const DwarfValue value = read_value(reader, form);
      if (attribute == DwarfAttribute::name) entry.name = value.bytes;
      if (attribute == DwarfAttribute::decl_line) entry.line = value.number;
      if (attribute == DwarfAttribute::type) entry.type = value.number;
      if (attribute == DwarfAttribute::specification) entry.declaration = value.number;
      if (attribute == DwarfAttribute::declaration) entry.is_declaration = value.number != 0;
      if (attribute == DwarfAttribute::artificial) entry.is_artificial = value.number != 0;
    }
    return entry;
  }

  void read_tree(DwarfReader& reader, const std::map<std::uint64_t, Abbreviation>& abbreviations,
                 DebugEntries& entries) const {
    std::vector<DebugEntry*> parents;
    while (true) {
      const std::size_t offset = reader.offset();
      if (const std::uint64_t code = reader.leb128()) {
        const Abbreviation& abbreviation = abbreviations.at(code);
        DebugEntry& entry = entries[offset] = read_entry(reader, abbreviation);
        if (!parents.empty()) parents.back()->children.push_back(offset);
        if (abbreviation.has_children) parents.push_back(&entry);
      } else if (!parents.empty()) {
        parents.pop_back();
      }
      if (parents.empty()) return;
    }
  }
};

}  // namespace

DebugEntries debug_entries(std::string_view program) {
  auto sections = elf_sections(program);
  const std::string_view info = sections[".debug_info"];
  DebugEntries entries;
  for (std::size_t next = 0; next < info.size();) {
    DwarfReader reader(info, next);
    const DwarfUnit unit{next, sections[".debug_str"]};
    const std::uint64_t length = reader.fixed(4);
    next = reader.offset() + length;
    // The system's start-up code may bring units of another version.
    if (reader.fixed(2) != 4) continue;
    const auto abbreviations = read_abbreviations({sections[".debug_abbrev"], reader.fixed(4)});
    reader.take(1);  // The size of an address.
    unit.read_tree(reader, abbreviations, entries);
  }
  return entries;
}

}  // namespace lockstep
