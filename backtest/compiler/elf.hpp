#pragma once

#include <map>
#include <string_view>

namespace lockstep {

bool is_elf(std::string_view bytes);

/// The contents of each section, by its name. Throws an InputError for what is no ELF file, is cut
/// short or is for another architecture. The dynamic loader would crash on the second.
std::map<std::string_view, std::string_view> elf_sections(std::string_view bytes);

}  // namespace lockstep
