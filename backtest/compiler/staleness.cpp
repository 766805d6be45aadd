#include "backtest/compiler/staleness.hpp"

#include "base/error.hpp"
#include "base/system/child_process.hpp"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

/// Why a module is stale, or an empty string if it is not. A source file that is missing is not
/// held against it.
std::string why_stale(const Stamp& stamp, const fs::path& source_beside) {
  if (stamp.abi != module_abi) {
    return fmt::format("it has module interface {}, and this Lockstep has {}", stamp.abi,
                       module_abi);
  }
  if (stamp.build_id != build_id()) return "it was built with another version of Lockstep";
  if (!exists(source_beside)) return "";
  const Source now = stamp.source.read_again(source_beside);
  for (std::size_t index = 0; index < now.files.size(); ++index) {
    const Source::File& file = now.files[index];
    if (file.hash.empty() || file == stamp.source.files[index]) continue;
    return fmt::format("{} has changed since it was built",
                       (source_beside.parent_path() / file.name).string());
  }
  return "";
}

}  // namespace

void refuse_if_stale(const Stamp& stamp, const fs::path& module) {
  const fs::path beside = module.parent_path() / stamp.source.main.filename();
  const std::string reason = why_stale(stamp, beside);
  if (reason.empty()) return;

  const fs::path source = exists(beside) ? beside : stamp.source.main;
  // A daemon's copy is named after its code_id, which no new build has.
  const bool is_kept_copy = module.stem() == stamp.code_id;
  const bool goes_beside = is_kept_copy || fs::path(source).replace_extension(".so") == module;
  throw InputError("{}: is stale: {}. {}:\n  lockstep strategy build {}{}", module.string(), reason,
                   is_kept_copy ? "Build a new module, and use that" : "Rebuild it",
                   shell_word(stamp.source.named_at(source)),
                   goes_beside ? "" : " --out " + shell_word(module));
}

}  // namespace lockstep
