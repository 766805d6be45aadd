#include "backtest/compiler/diagnostics/diagnosis.hpp"

#include <algorithm>
#include <array>
#include <span>

#include <fmt/core.h>

#include "backtest/compiler/diagnostics/pattern.hpp"
#include "backtest/compiler/diagnostics/place.hpp"
#include "base/text.hpp"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

using Lines = std::span<const std::string>;

/// Errors in templates can run to megabytes, so lines are cut before they are searched.
constexpr std::size_t longest_line = 2000;

/// A common mistake in a strategy: how to recognise it, and what to tell the author.
struct Mistake {
  std::string error;  ///< A Pattern that the compiler's message must match.
  std::string code;   ///< A Pattern that the author's line must match, or empty for any line.
  std::string message;
  std::string unless_in_error;  ///< A word in the compiler's message that rules it out.
  std::string unless_in_code;   ///< A word in the author's line that rules it out.
};

std::vector<Mistake> known_mistakes() {
  const std::string maths = "(f?max|f?min|clamp|f?abs|sqrt|floor|ceil|round|log|exp|pow|isnan)";
  const std::string windowed =
      R"((Window|Sma|Wma|Hull|Highest|Lowest|Extreme|Lag|Roc|Variance|StdDev|Bollinger|)"
      R"(Donchian|\w+Stochastic|Cci|Mfi|Rolling\w+|RunningSum|RunningMean|Regression|Cti|Beta|)"
      R"(Correlation|Trima|Zlema|Efficiency|Kama|Vidya|Momentum|Rocr|StochRsi|Rmi|Awesome|Adxr|)"
      R"(WilliamsR|Ultimate|Aroon|Ichimoku|Choppiness|Cmf|Vwma|HilbertPhase|CandlePattern))";
  const std::string library_name = "'(int_param|LOCKSTEP_FN|std|array|Context)'";
  const std::string undeclared = "(declar|a type|type name)";
  return {
      {"this_name_is_not_in_its_list", "",
       "a name in [\"...\"] is not in its list; correct it, or add it to tag_names, trace_names, "
       "pair_names or column_names"},
      {"cannot steer|convert .*Real|'" + maths + "['(<]",
       R"((std::|[^[:alnum:]_.:]))" + maths + "[(<]",
       "the standard library's mathematics does not take a Real; use greater, lesser, absolute, "
       "square_root, round_down, natural_log, exponential or is_defined"},
      {"(convert|conversion) .*Mask<Real>.* to '(const )?bool", "",
       "a comparison of Reals has one answer for each parameter set, so it is no bool; keep it in "
       "a Mask<Real> or an auto"},
      {"(convert|conversion|cast'?) .*'(const )?Real'.* to (type )?'(const )?(double|int)", "",
       "a Real has one value for each parameter set, so it is no double or int; keep it in a Real"},
      {.error = "no matching (function|constructor) [^']*'" + windowed,
       .code = "",
       .message = "an indicator with a window takes the constructor's Setup<Real>& first, as in "
                  "average(setup, period)",
       .unless_in_error = "operator",
       .unless_in_code = "setup"},
      {.error = "const Context",
       .code = "SharedSeries<",
       .message = "a shared series is called with the candle; for one that takes a price, name "
                  "that, as in SharedSeries<Real, Ema<Real>, &Candle::close>",
       .unless_in_code = "&Candle::"},
      {fmt::format("^[^']*({0}.*{1}|{1}[^']*{0})", library_name, undeclared), "",
       "Lockstep's names are unknown here; start the file with #include \"strategy/strategy.hpp\" "
       "and using namespace lockstep;"},
      {"kind_of", "LOCKSTEP_STRATEGY",
       "LOCKSTEP_STRATEGY takes the name of a struct above it, or of a template with the one "
       "parameter Real"}};
}

bool matches(const std::string& text, const std::string& pattern) {
  return Pattern(pattern).is_found_in(text);
}

/// Strips the compiler's decoration from a message, and spells the types as the author does.
std::string simplify(std::string text) {
  constexpr std::array<std::pair<const char*, const char*>, 5> rewrites{
      {{R"(lockstep::|\{anonymous\}::|\(anonymous namespace\)::)", ""},
       {R"( [{(]aka '[^']*'[})]| \[with .*\]| \[-[fW][^]]*\])", ""},
       {R"((Pack<\w+, [0-9]+>::)?Condition\b|PackMask<\w+, [0-9]+>)", "Mask<Real>"},
       {R"(Pack<\w+, [0-9]+> ?)", "Real"},
       {R"(^static.assert(ion)? failed( due to requirement '.*')?:? )", ""}}};
  for (const auto& [pattern, replacement] : rewrites) {
    text = Pattern(pattern).replace_in(text, replacement);
  }
  // Clang 14 quotes the message of a static_assert, and escapes the quotes within it.
  if (text.size() >= 2 && text.starts_with('"') && text.ends_with('"')) {
    text = text.substr(1, text.size() - 2);
  }
  return Pattern(R"(\\")").replace_in(text, "\"");
}

/// The compiler's messages, without the indented lines in which it quotes code.
std::vector<std::string> messages_in(std::string_view output) {
  std::vector<std::string> lines;
  for (const std::string_view line : split(output, '\n')) {
    if (!line.empty() && !line.starts_with(' ')) lines.emplace_back(line.substr(0, longest_line));
  }
  return lines;
}

bool is_error(const std::string& line) {
  return mentions(line, " error: ") || mentions(line, "undefined reference to ");
}

std::optional<Place> users_place(const std::string& line, const fs::path& main) {
  const auto location = CompilerLocation::parse(line, ": ");
  if (!location) return std::nullopt;
  return Place::in_users_file(location->file, location->line, main);
}

/// The user's line that caused an error, which may itself lie in a header. GCC prints the chain of
/// instantiations before the error, and Clang after it.
std::optional<Place> blame(Lines lines, std::size_t error, const fs::path& main) {
  if (auto place = users_place(lines[error], main)) return place;
  std::size_t first = error;
  while (first > 0 && !matches(lines[first - 1], ": (warning|note): ")) --first;
  for (std::size_t index = first; index < lines.size(); ++index) {
    const std::string& line = lines[index];
    if (index > error && is_error(line)) break;
    if (!matches(line, "required from|expansion of|requested here|in call to")) continue;
    if (auto place = users_place(line, main)) return place;
  }
  return std::nullopt;
}

/// Reports a failed check of kernels/user/contract.hpp, whose first word says which line to show.
std::string report_contract(const std::string& message, const fs::path& main) {
  const std::size_t colon = message.find(": ");
  const std::string word = message.substr(0, colon);
  const std::string pattern =
      word == "heap" ? R"(std::(vector|deque|list|queue|string|function|\w*map|\w*set|\w+_ptr)\b)"
                     : R"((^|\s))" + word + R"(\b)";
  const auto place = Place::find(main, [&](std::string_view line) {
    return matches(std::string(line.substr(0, longest_line)), pattern);
  });
  return place.value_or(Place::of_strategy(main)).report(message.substr(colon + 2));
}

std::string explain(Lines lines, std::size_t error, const std::string& message,
                    const Place& place) {
  constexpr std::size_t longest_message = 400;
  std::string words = message;
  for (std::size_t index = error + 1; index < lines.size() && !is_error(lines[index]); ++index) {
    if (mentions(lines[index], "this_name_is_not_in_its_list")) words += lines[index];
  }
  const std::string code = " " + place.code.substr(0, longest_line);
  const auto rules_out = [](const std::string& word, const std::string& text) {
    return !word.empty() && mentions(text, word);
  };
  for (const Mistake& mistake : known_mistakes()) {
    if (matches(words, mistake.error) && matches(code, mistake.code) &&
        !rules_out(mistake.unless_in_error, words) && !rules_out(mistake.unless_in_code, code)) {
      return mistake.message;
    }
  }
  return message.substr(0, longest_message);
}

}  // namespace

std::string diagnose(std::string_view compiler_output, const fs::path& main) {
  const std::vector<std::string> lines = messages_in(compiler_output);
  const auto found = std::ranges::find_if(lines, is_error);
  if (found == lines.end()) {
    return fmt::format("{}: the compiler failed: {}", main.string(),
                       lines.empty() ? "" : lines.front());
  }
  const std::size_t error = found - lines.begin();
  const std::size_t start = found->find("error: ");
  const std::string message = simplify(
      found->substr(start == std::string::npos ? found->find("undefined ref") : start + 7));

  if (mentions(*found, "kernels/user/") && matches(message, R"(^\w+: )")) {
    return report_contract(message, main);
  }
  const Place place = blame(lines, error, main).value_or(Place::of_strategy(main));
  return place.report(explain(lines, error, message, place));
}

std::string diagnose_nvcc(std::string_view output) {
  constexpr std::string_view host_call = "calling a __host__ function(\"";
  if (!mentions(output, host_call) && mentions(output, "calling a __host__ function")) {
    return "its constructor is not compiled for a GPU; put LOCKSTEP_FN before it";
  }
  const auto lines = split(output, '\n');
  const auto error = std::ranges::find_if(
      lines, [](auto line) { return mentions(line, "error") || mentions(line, "Error"); });
  const std::string_view line = error == lines.end() ? lines.front() : *error;
  if (!mentions(line, host_call)) return std::string(line.substr(0, longest_line));
  const std::string_view name = line.substr(line.find(host_call) + host_call.size());
  return fmt::format("{} is not compiled for a GPU; if it is yours, put LOCKSTEP_FN before it",
                     name.substr(0, name.find_first_of("(\"")));
}

}  // namespace lockstep
