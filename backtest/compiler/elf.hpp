// Reads the sections of a shared library or a program without loading it.
#pragma once

#include <map>
#include <string_view>

namespace lockstep {

bool is_elf(std::string_view bytes);

/// The contents of each section, by name. Throws an InputError if the bytes are not ELF, are for
/// another architecture, or are cut short, which would crash the dynamic loader.
std::map<std::string_view, std::string_view> elf_sections(std::string_view bytes);

}  // namespace lockstep
