#include "support/files.hpp"

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <sstream>

#include <fmt/core.h>

#include "base/text.hpp"

namespace lockstep::test {

std::string read_file(const std::filesystem::path& file) {
  const std::ifstream in(file);
  if (!in) throw std::runtime_error("cannot read " + file.string());
  std::ostringstream content;
  content << in.rdbuf();
  return content.str();
}

std::string Scratch::write(const std::string& name, const std::string& content) const {
  std::ofstream(*this / name) << content;
  return *this / name;
}

std::string Scratch::write_candles(const std::string& name,
                                   const std::vector<Candle>& candles) const {
  std::string text = "timestamp,open,high,low,close,volume\n";
  for (const auto& [time, open, high, low, close, volume] : candles) {
    text += fmt::format("{},{},{},{},{},{}\n", time, open, high, low, close, volume);
  }
  return write(name, text);
}

std::optional<std::string> outside_data(const std::string& path) {
  const char* root = secure_getenv("LOCKSTEP_TEST_DATA");
  if (root != nullptr && *root != '\0') return fmt::format("{}/{}", root, path);
  std::cout << "SKIPPED: LOCKSTEP_TEST_DATA is not set\n";
  return std::nullopt;
}

std::vector<CsvRow> read_csv(const std::filesystem::path& file) {
  const std::string content = read_file(file);
  const auto lines = split(trim(content), '\n');
  const auto names = split(trim(lines.front()), ',');
  std::vector<CsvRow> rows;
  for (std::size_t line = 1; line < lines.size(); ++line) {
    const auto cells = split(trim(lines[line]), ',');
    CsvRow& row = rows.emplace_back();
    for (std::size_t cell = 0; cell < names.size(); ++cell) {
      row[std::string(names[cell])] = cells.at(cell);
    }
  }
  return rows;
}

}  // namespace lockstep::test
