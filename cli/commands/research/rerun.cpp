// `lockstep rerun`, which runs a saved result again.
#include <stdexcept>

#include "backtest/api.hpp"
#include "backtest/api/options.hpp"
#include "cli/commands/commands.hpp"

namespace lockstep {

void declare_rerun(Command& command) {
  auto& request = command.keep<RerunRequest>();
  command.argument("FILE", "The JSON of a backtest or a sweep, or an HTML report", request.file)
      .required = true;
  command.texts("look_in", "FOLDER", "Where its data and strategy files have moved to",
                [&](const auto& folder) {
                  if (!std::filesystem::is_directory(folder))
                    throw InputError("{} is not a folder", folder);
                  request.look_in.emplace_back(folder);
                });
  command.toggle("allow_changes", "Go on although a file or the strategy's code has changed",
                 request.allow_changes);
  add_options(command, request.compute);
  command.add_json_flag();
  command.run([&] {
    const RerunOutcome outcome = run_again(request);
    command.print(outcome.report.json, outcome.report.text);
    if (outcome.is_same()) return;
    throw std::runtime_error(fmt::format("the digest differs: it is {}, and was {}",
                                         excerpt(outcome.report.digest),
                                         excerpt(outcome.recorded_digest)));
  });
}

}  // namespace lockstep
