// Reads freqtrade's configuration. No message quotes the file's text, which holds secrets.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/json.hpp"

namespace lockstep::freqtrade {

/// Parses JSON that may have comments and trailing commas. Throws an InputError with the line.
Json parse_relaxed_json(std::string text);

/// The settings of a configuration and of the files that it adds, and which of them have been used.
class ConfigFile {  // NOLINT(bugprone-exception-escape): Json's destructor allocates
 public:
  explicit ConfigFile(const std::filesystem::path& file);

  const std::filesystem::path& folder() const { return folder_; }

  /// Returns a setting such as "fee" or "exchange.name", or null if there is none.
  Json find(const std::string& key) const;
  /// Marks a setting as carried over.
  void use(const std::string& key) { used_.insert(key); }
  /// Gives a setting a value, unless it has one.
  void set_default(const std::string& key, const Json& value);

  // These find a setting and mark it. They throw an InputError for a value of another type.
  std::optional<std::string> text(const std::string& key);
  std::optional<double> number(const std::string& key);
  std::vector<std::string> texts(const std::string& key);

  /// The names of the settings that are not marked.
  std::vector<std::string> unused() const;

 private:
  std::filesystem::path folder_;
  Json settings_;
  std::set<std::string> used_{"$schema", "add_config_files"};
};

}  // namespace lockstep::freqtrade
