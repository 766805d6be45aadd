#include "daemon/api/dashboard.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "backtest/report/html/page_files.hpp"
#include "base/text.hpp"
#include "daemon/api/embedded_files.hpp"

namespace lockstep {

namespace {

std::string assemble() {
  constexpr std::array report_only{"body.html", "series.js", "charts.js", "trades.js", "main.js"};
  std::string styles;
  std::string scripts;
  std::string body;
  const auto add = [&](const EmbeddedFile& file) {
    const std::string_view bytes = file.bytes.substr(0, file.bytes.rfind("//# sourceMappingURL="));
    if (file.name.ends_with(".css")) styles += bytes;
    if (file.name.ends_with(".js")) scripts += fmt::format("<script>{}</script>\n", bytes);
    if (file.name.ends_with(".html")) body = bytes;
  };
  std::ranges::for_each(dygraphs_files(), add);
  for (const EmbeddedFile& file : report_files()) {
    if (std::ranges::count(report_only, file.name) == 0) add(file);
  }
  std::ranges::for_each(dashboard_files(), add);
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>Lockstep</title>
<style>{}</style>
</head>
<body>
{}<details class="quiet"><summary>Charts by dygraphs</summary><pre>{}</pre></details>
{}</body>
</html>
)",
                     styles, body, escape_html(dygraphs_licence().front().bytes), scripts);
}

}  // namespace

HttpResponse dashboard_page() {
  static const std::string page = assemble();
  return {.body = page,
          .headers = {
              {"content-security-policy",
               "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src "
               "data:; "
               "connect-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'"}}};
}

}  // namespace lockstep
