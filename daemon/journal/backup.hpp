#pragma once

#include <cstdint>
#include <filesystem>

namespace lockstep {

struct BackupSummary {
  std::int64_t orders = 0;
  std::int64_t fills = 0;
  std::int64_t open_positions = 0;
  std::uintmax_t bytes = 0;
};

/// Makes `folder`, a state folder that holds the journal of one moment and the strategies that it
/// names, whether or not a daemon is running. It appears whole or not at all.
BackupSummary back_up(const std::filesystem::path& state_folder,
                      const std::filesystem::path& folder);

}  // namespace lockstep
