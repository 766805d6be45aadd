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
  TextRows table;                   ///< The headings come first.
  std::vector<std::string> charts;  ///< In SVG, for the page alone.
};

struct Document {
  std::string title;
  std::vector<Fact> facts;
  std::vector<Chapter> chapters;
  std::vector<std::string> warnings;  ///< For the page alone, since they have been logged.

  std::string text() const;
  void write_page(std::ostream& out) const;
};

/// From Verdict::json(). `subject` is what it judges, such as "The winner".
Chapter verdict_chapter(const Json& verdict, std::string_view subject);

}  // namespace lockstep
