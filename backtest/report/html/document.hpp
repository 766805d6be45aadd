// A report of a few chapters, for a terminal or as a page with no script.
#pragma once

#include <iosfwd>

#include "backtest/report/text.hpp"

namespace lockstep {

struct Chapter {
  struct Finding {
    bool passed;
    std::string text;
  };

  std::string title;
  std::vector<std::string> paragraphs;
  std::vector<Finding> findings;
  TextRows table;                   ///< The first row holds the headings.
  std::vector<std::string> charts;  ///< SVG, shown only on the page.
};

struct Document {
  std::string title;
  std::vector<Fact> facts;
  std::vector<Chapter> chapters;
  std::vector<std::string> warnings;  ///< Shown only on the page, since the log has them already.

  std::string text() const;
  void write_page(std::ostream& out) const;
};

/// `verdict` comes from Verdict::json(). `subject` is what it judges, such as "The winner".
Chapter verdict_chapter(const Json& verdict, std::string_view subject);

}  // namespace lockstep
