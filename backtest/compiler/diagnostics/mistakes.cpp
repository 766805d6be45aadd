#include "backtest/compiler/diagnostics/mistakes.hpp"

#include <algorithm>
#include <map>

#include "backtest/compiler/compiler.hpp"
#include "backtest/compiler/diagnostics/arguments.hpp"
#include "backtest/compiler/diagnostics/chains.hpp"
#include "backtest/compiler/diagnostics/diagnosis.hpp"
#include "backtest/compiler/memory_file.hpp"
#include "base/error.hpp"
#include "base/system/child_process.hpp"
#include "base/text.hpp"
#include "kernels/user/probe/process.hpp"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

/// The values that the probe printed under each key.
struct ProbeOutput {
  int status = 0;
  std::map<std::string, std::vector<std::string>> values;

  std::vector<std::string> of(const std::string& key) const {
    const auto found = values.find(key);
    return found == values.end() ? std::vector<std::string>() : found->second;
  }
};

ProbeOutput run_probe(std::string_view program) {
  const MemoryFile file(program, 0700);
  const TemporaryFolder folder;
  const ChildResult result = run_child({file.path().string()}, folder.path());
  const std::string_view start = lockstep_probe::line_start;
  ProbeOutput output{.status = result.status};
  for (std::string_view line : split(result.output, '\n')) {
    if (!line.starts_with(start)) continue;
    line.remove_prefix(start.size());
    const std::size_t space = line.find(' ');
    output.values[std::string(line.substr(0, space))].emplace_back(line.substr(space + 1));
  }
  return output;
}

void refuse_chain(const std::optional<Place>& chain) {
  if (!chain) return;
  throw InputError("{}", chain->report("comparisons do not chain in C++: a < b < c compares the "
                                       "true or false of a < b with c; write a < b && b < c"));
}

/// The debugging information gives only a line number, so the file is the first that has the
/// receiver's name on that line.
Place place_of(const Receiver& receiver, const Source& source) {
  for (const Source::File& file : source.files) {
    const fs::path path = (source.main.parent_path() / file.name).lexically_normal();
    Place place = Place::at(path, receiver.line);
    if (mentions(place.code, receiver.name)) return place;
  }
  return Place::of_strategy(source.main);
}

void check_argument_order(std::string_view program, const std::vector<std::string>& params,
                          const Source& source) {
  if (params.size() < 2) return;
  const std::vector<Receiver> receivers = receivers_in(program, params.size());
  std::vector<std::string> names(receivers.size());
  std::ranges::transform(receivers, names.begin(), &Receiver::name);
  const auto misplaced = find_misplaced(names, params);
  if (!misplaced) return;

  const Receiver& receiver = receivers[misplaced->position];
  const std::string message = fmt::format(
      "the {0} {1} is given the parameter {2}, not {3}, because values go by position; put the "
      "{0}s in the order of params: {4}",
      receiver.is_member ? "member" : "constructor argument", receiver.name,
      params[misplaced->position], params[misplaced->named_param], join(params));
  throw InputError("{}", place_of(receiver, source).report(message));
}

/// The parameter values with which the probe found the mistake, or nothing if they were the
/// defaults.
std::string parameters_tried(const ProbeOutput& output) {
  const std::vector<std::string> values = output.of("value");
  std::vector<std::string> settings = output.of("param");
  if (values.empty()) return "";
  for (std::size_t index = 0; index < settings.size(); ++index) {
    settings[index] += fmt::format("={:g}", parse_number(values.at(index)).value_or(0));
  }
  return fmt::format(" (seen with {})", join(settings, " "));
}

void check_feeds(const ProbeOutput& output, const fs::path& main) {
  const std::vector<std::string> files = output.of("file");
  const std::vector<std::string> lines = output.of("line");
  if (lines.size() != 2) return;
  const auto call = [&](std::size_t index) {
    return Place::in_users_file(files.at(index), std::stoul(lines[index]), main)
        .value_or(Place::of_strategy(main));
  };
  const Place first = call(0);
  const std::string mistake = output.of("mistake").at(0);
  if (mistake == "other_candle") {
    throw InputError("{}", first.report("a series that list_shared names sees only the traded "
                                        "candles, and is called with another here; take it off the "
                                        "list, or make that candle inside the series"));
  }
  const std::map<std::string, const char*> of_the_list{
      {"changing_list", "list_shared must always list the same series"},
      {"listed_twice", "list_shared must list each series only once"},
      {"assigned_series",
       "a series that list_shared names is computed apart from the strategy, so "
       "on_candle cannot assign to it; take it off the list, or reset it inside the series"}};
  if (of_the_list.contains(mistake)) {
    const auto list = Place::find(main, [](std::string_view line) {
      return line.find("list_shared") != std::string_view::npos;
    });
    throw InputError("{}", list.value_or(first).report(of_the_list.at(mistake)));
  }
  const Place second = call(1);
  std::string where = fmt::format("here and at {}", first.name());
  if (first.name() == second.name()) where = "both times by this line";
  // An indicator that strategy.hpp does not include is watched only through those inside it.
  if (!Place::in_users_file(files.at(1), std::stoul(lines[1]), main)) {
    where = fmt::format("one of those in {}", fs::path(files[1]).filename().string());
  }
  throw InputError(
      "{}", second.report(fmt::format(
                "an indicator is fed twice on one candle, {}{}, and takes each call for a new "
                "candle; call it once and keep the result, or give each series its own indicator",
                where, parameters_tried(output))));
}

std::string probe_for_mistakes(const Source& source) {
  const Compiler compiler;
  const fs::path& main = source.main;
  const bool is_clang = compiler.is_clang();
  if (is_clang)
    refuse_chain(chain_in_clang_tree(compiler.inspect(main, clang_chain_flags()), main));
  const Compiler::Made probe =
      compiler.probe(main, is_clang ? std::vector<std::string>() : gcc_chain_flags());
  if (!is_clang) refuse_chain(chain_in_gcc_warnings(probe.messages, main));

  const ProbeOutput output = run_probe(probe.bytes);
  check_feeds(output, main);
  check_argument_order(probe.bytes, output.of("param"), source);
  if (!output.of("done").empty()) return "";
  return fmt::format("it crashed or hung on synthetic candles, with status {}", output.status);
}

}  // namespace

std::string check_for_mistakes(const Source& source) {
  try {
    return probe_for_mistakes(source);
  } catch (const InputError&) {
    throw;
  } catch (const CompileFailure& failure) {
    return "the check does not compile: " + diagnose(failure.what(), source.main);
  } catch (const std::exception& error) {
    return error.what();
  }
}

}  // namespace lockstep
