#include "data/files/pair_file.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "data/formats/text/line_reader.hpp"

namespace lockstep {

std::vector<std::string> read_pair_file(const std::filesystem::path& file) {
  LineReader reader(file);
  std::vector<std::string> pairs;
  while (const auto line = reader.next()) {
    for (std::string_view cell : split(split(*line, '#').front(), ',')) {
      cell = trim(cell);
      if (cell.size() >= 2 && cell.starts_with('"') && cell.ends_with('"')) {
        cell = cell.substr(1, cell.size() - 2);
      }
      if (cell.empty()) continue;
      if (std::ranges::count(pairs, upper_case(cell)) > 0) {
        throw InputError("{}:{}: {} is there twice; remove one", file.string(),
                         reader.line_number(), excerpt(cell));
      }
      pairs.push_back(upper_case(cell));
    }
  }
  if (pairs.empty()) {
    throw InputError("{}: there are no pairs; write one a line, like BTC/USDT", file.string());
  }
  return pairs;
}

}  // namespace lockstep
