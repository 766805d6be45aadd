#include "backtest/compiler/diagnostics/pattern.hpp"

#include <stdexcept>

namespace lockstep {

Pattern::Pattern(const std::string& expression) {
  auto compiled = std::make_unique<regex_t>();
  if (regcomp(compiled.get(), expression.c_str(), REG_EXTENDED) != 0) {
    throw std::logic_error("malformed regular expression: " + expression);
  }
  compiled_ = {compiled.release(), [](regex_t* unused) {
                 regfree(unused);
                 delete unused;
               }};
}

bool Pattern::is_found_in(const std::string& text) const {
  return regexec(compiled_.get(), text.c_str(), 0, nullptr, 0) == 0;
}

std::string Pattern::replace_in(const std::string& text, std::string_view replacement) const {
  std::string result;
  const char* rest = text.c_str();
  regmatch_t match{};
  while (regexec(compiled_.get(), rest, 1, &match, rest == text.c_str() ? 0 : REG_NOTBOL) == 0 &&
         match.rm_eo > match.rm_so) {
    result.append(rest, match.rm_so).append(replacement);
    rest += match.rm_eo;
  }
  return result + rest;
}

}  // namespace lockstep
