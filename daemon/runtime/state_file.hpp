#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "base/json_fwd.hpp"

namespace lockstep {

/// A small JSON file in the state folder that trading can do without, so a failure is only logged.
class StateFile {
 public:
  explicit StateFile(std::filesystem::path file) : file_(std::move(file)) {}

  /// Calls `use` if the file is there. If that throws, the file counts as damaged.
  void read(const std::function<void(const Json&)>& use) const;
  /// An empty list or object removes the file. Returns false when it could not be written.
  bool write(const std::function<Json()>& make);

  const std::filesystem::path& path() const { return file_; }

 private:
  std::filesystem::path file_;
  std::optional<std::string> written_;
  bool is_failing_ = false;
};

}  // namespace lockstep
