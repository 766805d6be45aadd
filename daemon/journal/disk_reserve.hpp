#pragma once

#include <filesystem>

namespace lockstep {

/// A file that only takes up room. Giving that up when the disk fills lets the journal record what
/// is under way, such as the stop of an entry that has just filled.
class DiskReserve {
 public:
  /// A reserve that an earlier run has left counts as held.
  explicit DiskReserve(const std::filesystem::path& folder);

  bool is_held() const { return held_; }
  /// Makes the file, provided that twice its size would still be free.
  void claim();
  /// Returns false when there was nothing to give up.
  bool release();

 private:
  std::filesystem::path file_;
  bool held_;
};

}  // namespace lockstep
