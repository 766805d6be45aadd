#include "cli/support/templates.hpp"

#include <algorithm>

namespace lockstep {

std::string filled_template(std::string_view name,
                            const std::map<std::string, std::string>& values) {
  const EmbeddedFiles files = template_files();
  std::string_view rest = std::ranges::find(files, name, &EmbeddedFile::name)->bytes;
  std::string text;
  while (!rest.empty()) {
    const auto value = std::ranges::find_if(
        values, [&](const auto& named) { return rest.starts_with('@' + named.first + '@'); });
    const bool is_place = value != values.end();
    text += is_place ? value->second : rest.substr(0, 1);
    rest.remove_prefix(is_place ? value->first.size() + 2 : 1);
  }
  return text;
}

}  // namespace lockstep
