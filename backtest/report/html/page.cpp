#include "backtest/report/html/page.hpp"

#include <ostream>
#include <utility>

#include <fmt/core.h>

#include "backtest/report/html/chart_data.hpp"
#include "backtest/report/html/page_files.hpp"
#include "backtest/report/output.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace lockstep {
namespace {

constexpr std::string_view head = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'">
)";

std::string data_tag(std::string_view id) {
  return fmt::format(R"(<script type="application/json" id="{}">)", id);
}

void write_data(std::ostream& out, std::string_view id, const Json& json) {
  out << data_tag(id);
  // Every '<' is escaped, so that no name in the data can close the script element.
  const std::string text = to_text(json);
  std::string_view separator;
  for (const std::string_view part : split(text, '<')) {
    out << std::exchange(separator, "\\u003c") << part;
  }
  out << "</script>\n";
}

void write_files(std::ostream& out, std::string_view extension, std::string_view open = {},
                 std::string_view close = {}) {
  for (const EmbeddedFiles files : {dygraphs_files(), report_files()}) {
    for (const auto& [name, bytes] : files) {
      if (!name.ends_with(extension)) continue;
      out << open << bytes.substr(0, bytes.rfind("//# sourceMappingURL=")) << close;
    }
  }
}

Json words_of(std::span<const Fact> facts, const Overview& overview) {
  Json words{{"facts", Json::array()},
             {"sections", Json::array()},
             {"breakdowns", Json::array()},
             {"deepest_drawdown", describe_deepest_drawdown(overview)},
             {"money_decimals", money_decimals(overview.cash)},
             {"licence", dygraphs_licence().front().bytes}};
  for (const Fact& fact : facts) {
    words["facts"].push_back({{"label", fact.label}, {"text", fact.text}});
  }
  for (const FigureGroup& section : overview.sections) {
    words["sections"].push_back(
        {{"title", section.title}, {"rows", section_cells(section, overview.cash)}});
  }
  for (const Breakdown& breakdown : overview.breakdowns) {
    if (breakdown.rows.empty()) continue;
    words["breakdowns"].push_back(breakdown_cells(breakdown, overview.cash));
  }
  return words;
}

}  // namespace

std::string page_head(std::string_view title) {
  return fmt::format("{}<title>{}</title>\n", head, escape_html(title));
}

void write_page(std::ostream& out, const Json& result, std::span<const Fact> facts,
                const Overview& overview, const Analysis& analysis) {
  out << page_head("Lockstep backtest");
  write_data(out, "result", result);
  write_files(out, ".css", "<style>\n", "</style>\n");
  out << "</head>\n<body>\n";
  write_files(out, ".html");
  write_data(out, "words", words_of(facts, overview));
  write_data(out, "chart-data", chart_data(analysis));
  write_files(out, ".js", "<script>\n", "</script>\n");
  out << "</body>\n</html>\n";
}

std::string_view result_in_page(std::string_view text) {
  const std::string tag = data_tag("result");
  const std::size_t start = text.find(tag);
  if (start == std::string_view::npos) return text;
  text.remove_prefix(start + tag.size());
  return text.substr(0, text.find('<'));
}

}  // namespace lockstep
