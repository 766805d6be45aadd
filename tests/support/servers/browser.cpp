#include "support/servers/browser.hpp"

#include <iostream>

#include "base/json.hpp"
#include "base/text.hpp"
#include "support/process.hpp"

namespace lockstep::test {

bool has_browser() {
  if (run_program({"-c", "command -v chromium"}, "sh").status == 0) return true;
  std::cout << "SKIPPED: chromium is not installed\n";
  return false;
}

Json seen_in_browser(const std::string& page, const std::string& probe) {
  const Scratch scratch;
  const Outcome outcome = run_program(
      {"--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
       "--disable-component-update", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND",
       "--user-data-dir=" + scratch / "profile", "--window-size=1200,1400",
       "--virtual-time-budget=60000", "--dump-dom",
       "file://" + scratch.write("report.html", page + "<script>" + probe + "</script>")},
      "chromium");
  const std::string tag = R"(<script id="probe" type="application/json">)";
  const std::size_t start = outcome.out.find(tag);
  if (start == std::string::npos)
    throw std::runtime_error("the probe left nothing: " + outcome.err);
  return parse_json(split(std::string_view(outcome.out).substr(start + tag.size()), '<').front());
}

}  // namespace lockstep::test
