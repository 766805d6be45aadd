#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/system/temporary_folder.hpp"
#include "strategy/candle.hpp"

namespace lockstep::test {

std::string read_file(const std::filesystem::path& file);

/// A temporary folder for one test's files.
class Scratch {
 public:
  std::string operator/(const std::string& name) const { return (folder_.path() / name).string(); }
  /// Each returns the file's path.
  std::string write(const std::string& name, const std::string& content) const;
  std::string write_candles(const std::string& name, const std::vector<Candle>& candles) const;

 private:
  TemporaryFolder folder_;
};

/// A path under LOCKSTEP_TEST_DATA. Without that variable it reports the test as skipped.
std::optional<std::string> outside_data(const std::string& path);

using CsvRow = std::map<std::string, std::string>;
/// Reads a CSV file that has a header and no quotes.
std::vector<CsvRow> read_csv(const std::filesystem::path& file);

}  // namespace lockstep::test
