// The `data` commands.
#pragma once

#include "cli/source_flags.hpp"

namespace lockstep {

/// For the commands that take files, or else pairs of the store.
struct CandleFlags : SourceFlags {
  bool json = false;

  void declare(Command& command, const std::string& source_help);
  /// Within --from and --to. It is never empty, and nor is any of them.
  std::vector<CandleRun> load(std::vector<Note>& all_notes) const;
};

void declare_data_show(Command& command);
void declare_data_import(Command& command);
void declare_data_export(Command& command);
void declare_data_list(Command& command);
void declare_data_download(Command& command);

}  // namespace lockstep
