#include "backtest/compiler/elf.hpp"

#include <cstring>

#include <elf.h>

#include "base/error.hpp"

namespace lockstep {
namespace {

#if defined(__x86_64__)
constexpr Elf64_Half own_machine = EM_X86_64;
#elif defined(__aarch64__)
constexpr Elf64_Half own_machine = EM_AARCH64;
#else
constexpr Elf64_Half own_machine = EM_NONE;
#endif

std::string_view part_of(std::string_view bytes, std::size_t offset, std::size_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) {
    throw InputError("is cut short or damaged; copy it or build it again");
  }
  return bytes.substr(offset, size);
}

template <class Header>
Header header_at(std::string_view bytes, std::size_t offset) {
  Header header{};
  const std::string_view part = part_of(bytes, offset, sizeof header);
  std::memcpy(&header, part.data(), part.size());
  return header;
}

}  // namespace

bool is_elf(std::string_view bytes) { return bytes.starts_with(ELFMAG); }

std::map<std::string_view, std::string_view> elf_sections(std::string_view bytes) {
  if (!is_elf(bytes)) {
    throw InputError("is not a strategy module; make one with lockstep strategy build FILE.hpp");
  }
  const auto file = header_at<Elf64_Ehdr>(bytes, 0);
  if (own_machine != EM_NONE && file.e_machine != own_machine) {
    throw InputError(
        "was built for another processor architecture; run lockstep strategy build on a machine "
        "like this one");
  }
  const std::string_view table = part_of(bytes, file.e_shoff, file.e_shnum * sizeof(Elf64_Shdr));
  const auto section = [&](std::size_t index) {
    return header_at<Elf64_Shdr>(table, index * sizeof(Elf64_Shdr));
  };
  const auto contents = [&](const Elf64_Shdr& header) {
    return header.sh_type == SHT_NOBITS ? "" : part_of(bytes, header.sh_offset, header.sh_size);
  };

  const std::string_view names = contents(section(file.e_shstrndx));
  std::map<std::string_view, std::string_view> sections;
  for (std::size_t index = 0; index < file.e_shnum; ++index) {
    const Elf64_Shdr header = section(index);
    const std::string_view name = part_of(names, header.sh_name, names.size() - header.sh_name);
    sections.emplace(name.substr(0, name.find('\0')), contents(header));
  }
  return sections;
}

}  // namespace lockstep
