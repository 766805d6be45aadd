// Small JSON files of named numbers, which Lockstep writes and people may edit.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/json_fwd.hpp"
#include "base/text.hpp"

namespace lockstep {

struct JsonFileKind {
  std::string name;
  std::string numbers_key;
  std::string example;                  ///< Of one number.
  std::vector<std::string> other_keys;  ///< Beside that and `format`.
  int latest_format = 1;
};

/// Shows `inspect` the whole, and then gives `use` each number. Any InputError names the file.
void read_json_file(const std::filesystem::path& file, const JsonFileKind& kind,
                    const std::function<void(const Json&)>& inspect,
                    const std::function<void(const std::string&, double)>& use);

}  // namespace lockstep
