// `lockstep data export`, which writes candles in another format.
#include <iostream>

#include "base/json.hpp"
#include "base/system/output_file.hpp"
#include "cli/commands/commands.hpp"
#include "cli/support/candle_flags.hpp"
#include "data/files/file_name.hpp"
#include "data/formats/candle_writer.hpp"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

struct DataExportOptions {
  fs::path out;
  std::optional<CandleFormat> format;
};

std::vector<fs::path> files_for(const DataExportOptions& options, std::span<const CandleRun> runs,
                                CandleFormat format) {
  if (is_directory(options.out) || options.out.string().ends_with('/')) {
    create_directories(options.out);
    std::vector<fs::path> files;
    for (const CandleRun& run : runs)
      files.push_back(options.out / fmt::format("{}.{}", file_stem_for(run.pair, run.timeframe),
                                                name_of(format)));
    return files;
  }
  if (runs.size() > 1) {
    throw InputError(
        "there are {} runs of candles, and a file holds one; give --out a folder, as in candles/",
        runs.size());
  }
  if (!options.out.empty() && !options.format && !format_in_name(options.out)) {
    const auto& names = enum_names<CandleFormat>;
    throw InputError("--out: {} does not end in one of {}; rename it, or give --format",
                     options.out.string(), join({names.begin(), names.end()}));
  }
  return {options.out};
}

void export_candles(const Command& command, CandleSource& source,
                    const DataExportOptions& options) {
  if (command.wants_json() && options.out.empty())
    throw InputError("--json needs --out, since the candles would go to standard output too");
  const auto named = format_in_name(options.out);
  if (named && options.format && named != options.format)
    throw InputError("--format and the name in --out disagree; keep one");
  const CandleFormat format = options.format.value_or(named.value_or(CandleFormat::csv));
  std::vector<Note> notes;
  const std::vector<CandleRun> runs = read_candles(source, notes);
  log_warnings(notes);
  const std::vector<fs::path> files = files_for(options, runs, format);
  if (options.out.empty()) {
    write_candles(std::cout, runs.front().candles, format);
    return;
  }
  check_outputs(files, source.files);
  Json written = Json::array();
  for (std::size_t index = 0; index < files.size(); ++index) {
    const CandleRun& run = runs[index];
    write_output(files[index], [&](std::ostream& out) { write_candles(out, run.candles, format); });
    written.push_back({{"pair", run.pair},
                       {"timeframe", format_duration(run.timeframe)},
                       {"candles", run.candles.size()},
                       {"file", files[index].string()}});
    if (!command.wants_json())
      std::cout << fmt::format("{}: {} of {}\n", files[index].string(),
                               counted(run.candles.size(), "candle"), run.pair);
  }
  command.print({{"series", written}}, "");
}

}  // namespace

void declare_data_export(Command& command) {
  auto& options = command.keep<DataExportOptions>();
  CandleSource& source = add_candle_flags(command);
  command.value("out", "FILE|DIR/", "Where to write (default: standard output)", options.out);
  command.value("format", "NAME",
                "csv, csv.gz, json, json.gz, feather or parquet (default: by the name, or csv)",
                options.format, from_name<CandleFormat>);
  command.run([&] { export_candles(command, source, options); });
}

}  // namespace lockstep
