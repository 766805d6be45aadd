// Small JSON files of named values, which Lockstep writes and people may edit.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/json_fwd.hpp"
#include "base/text.hpp"

namespace lockstep {

/// Describes one kind of such file, for checks and error messages.
struct JsonFileKind {
  std::string name;
  std::string values_key;
  std::string example;                  ///< A sample entry, such as `"fast": 12`.
  std::vector<std::string> other_keys;  ///< The keys allowed beside `values_key` and `format`.
  int latest_format = 1;
};

/// Reads the file, passes the whole JSON to `inspect`, and then passes each named value to `use`.
/// Any InputError names the file.
void read_json_file(const std::filesystem::path& file, const JsonFileKind& kind,
                    const std::function<void(const Json&)>& inspect,
                    const std::function<void(const std::string&, const Json&)>& use);

}  // namespace lockstep
