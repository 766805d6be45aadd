// How messages name an option: as a flag in the program, and as a keyword in Python.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace lockstep {

/// Turns an option's name, such as "date_order", into what one kind of caller writes for it.
using OptionSpelling = std::string (*)(std::string_view name);

/// The program's spelling, such as "--date-order". Messages use it by default.
std::string flag_of(std::string_view name);

/// Sets the spelling for the whole process. Call it before any other thread runs.
void use_option_spelling(OptionSpelling spelling);

std::string spell_option(std::string_view name);

/// `"date_order"_option` is short for `spell_option("date_order")`.
inline std::string operator""_option(const char* name, std::size_t size) {
  return spell_option({name, size});
}

}  // namespace lockstep
