#include "backtest/report/html/document.hpp"

#include <ostream>

#include <fmt/core.h>

#include "backtest/report/html/page.hpp"
#include "backtest/report/html/page_files.hpp"
#include "backtest/validation/verdict.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace lockstep {
namespace {

std::string element(std::string_view tag, std::string_view text) {
  return fmt::format("<{0}>{1}</{0}>", tag, escape_html(text));
}

void write_chapter(std::ostream& out, const Chapter& chapter) {
  out << "<section class=\"card\">" << element("h2", chapter.title) << '\n';
  for (const std::string& paragraph : chapter.paragraphs) out << element("p", paragraph) << '\n';
  for (const auto& [passed, text] : chapter.findings) {
    out << fmt::format("<p class=\"finding\"><b class=\"{}\">{}</b>{}</p>\n",
                       passed ? "gain" : "loss", passed ? "pass" : "FAIL", element("span", text));
  }
  if (!chapter.charts.empty())
    out << "<div class=\"plots\">" << join(chapter.charts, "\n") << "</div>\n";
  if (!chapter.table.empty()) {
    out << "<div class=\"scroll\"><table>\n";
    for (const auto& row : chapter.table) {
      out << "<tr>";
      for (const std::string& cell : row)
        out << element(&row == &chapter.table.front() ? "th" : "td", cell);
      out << "</tr>\n";
    }
    out << "</table></div>\n";
  }
  out << "</section>\n";
}

}  // namespace

std::string Document::text() const {
  std::string all = describe_facts(facts);
  for (const Chapter& chapter : chapters) {
    if (!chapter.charts.empty() && chapter.table.empty()) continue;
    all += fmt::format("\n{}\n", chapter.title);
    for (const std::string& paragraph : chapter.paragraphs) all += paragraph + '\n';
    for (const auto& [passed, finding] : chapter.findings)
      all += fmt::format("  {}  {}\n", passed ? "pass" : "FAIL", finding);
    if (!chapter.table.empty()) all += describe_table(chapter.table);
  }
  return all;
}

void Document::write_page(std::ostream& out) const {
  out << page_head(title);
  for (const auto& [name, bytes] : report_files()) {
    if (name.ends_with(".css")) out << "<style>\n" << bytes << "</style>\n";
  }
  out << "</head>\n<body>\n<header><p class=\"brand\">Lockstep</p>" << element("h1", title)
      << "</header>\n<main>\n";
  if (!warnings.empty()) write_chapter(out, {"Warnings", warnings});
  for (const Chapter& chapter : chapters) write_chapter(out, chapter);
  out << R"(<section class="card"><h2>What it rests on</h2><dl id="facts">)";
  for (const Fact& fact : facts)
    out << element("dt", fact.label) << element("dd", fact.text) << '\n';
  out << "</dl></section>\n</main>\n</body>\n</html>\n";
}

Chapter verdict_chapter(const Json& verdict, std::string_view subject) {
  Chapter chapter{verdict_headline(verdict, subject)};
  for (const Json& reason : verdict.at("reasons")) {
    chapter.findings.push_back(
        {reason.at("passed"), fmt::format("{}: {}", reason.at("check").get<std::string>(),
                                          reason.at("text").get<std::string>())});
  }
  return chapter;
}

}  // namespace lockstep
