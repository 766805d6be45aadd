#include "cli/support/starter.hpp"

#include <cctype>
#include <vector>

#include "base/text.hpp"
#include "cli/support/templates.hpp"

namespace lockstep {

namespace {

/// Splits a file's name into runs of letters and digits, the only characters that are safe in
/// source.
std::vector<std::string> words_in(const std::string& text) {
  std::vector<std::string> words(1);
  for (const char letter : lower_case(text)) {
    if (std::isalnum(static_cast<unsigned char>(letter)) != 0) {
      words.back() += letter;
    } else {
      words.emplace_back();
    }
  }
  std::erase(words, "");
  return words;
}

}  // namespace

std::string starter_strategy(const std::filesystem::path& file) {
  std::vector<std::string> words = words_in(file.stem().string());
  if (words.empty()) words.emplace_back("my");

  std::string type = std::isdigit(words.front().front()) != 0 ? "My" : "";
  for (const std::string& word : words) type += upper_case(word.substr(0, 1)) + word.substr(1);
  // The suffix keeps rsi.hpp from clashing with the library's Rsi.
  if (!type.ends_with("Strategy")) type += "Strategy";

  return filled_template(file.extension() == ".py" ? "starter.py.in" : "starter.hpp.in",
                         {{"name", join(words, "_")}, {"Struct", type}});
}

}  // namespace lockstep
