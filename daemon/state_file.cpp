#include "daemon/state_file.hpp"

#include <spdlog/spdlog.h>

#include "base/files.hpp"
#include "base/json.hpp"
#include "daemon/state_folder.hpp"

namespace lockstep {

void StateFile::read(const std::function<void(const Json&)>& use) const {
  try {
    if (exists(file_)) use(Json::parse(read_bytes(file_)));
  } catch (const std::exception& error) {
    spdlog::warn("{} cannot be read, and is ignored: {}", file_.string(), error.what());
  }
}

bool StateFile::write(const std::function<Json()>& make) {
  try {
    const Json content = make();
    std::string text = to_text(content) + '\n';
    if (text == written_) return true;
    written_.reset();
    if (content.empty()) {
      remove(file_);
    } else {
      replace_private_file(file_, text);
    }
    written_ = std::move(text);
    is_failing_ = false;
  } catch (const std::exception& error) {
    if (!std::exchange(is_failing_, true))
      spdlog::warn("a restart would lose what belongs in {}: {}", file_.string(), error.what());
  }
  return !is_failing_;
}

}  // namespace lockstep
