#include "daemon/runtime/state_file.hpp"

#include "base/json.hpp"
#include "base/log.hpp"
#include "base/system/files.hpp"
#include "daemon/runtime/state_folder.hpp"

namespace lockstep {

void StateFile::read(const std::function<void(const Json&)>& use) const {
  // Copying and printing JSON recurse, so deep nesting could overflow the stack.
  const auto is_shallow = [](int depth, Json::parse_event_t, const Json&) {
    constexpr int most_depth = 16;
    if (depth > most_depth) throw std::runtime_error("it is nested too deeply");
    return true;
  };
  try {
    if (exists(file_)) use(parse_json(read_bytes(file_), is_shallow));
  } catch (const std::exception& error) {
    log_warning("{} cannot be read, and is ignored: {}", file_.string(), error.what());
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
      log_warning("a restart would lose what belongs in {}: {}", file_.string(), error.what());
  }
  return !is_failing_;
}

}  // namespace lockstep
