#include "backtest/compiler/source.hpp"

#include <algorithm>

#include "backtest/compiler/build_flags.hpp"
#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/system/files.hpp"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

std::string hash_if_readable(const fs::path& file) {
  try {
    return digest_of(read_bytes(file));
  } catch (const InputError&) {
    return "";
  }
}

}  // namespace

Source Source::read(const fs::path& main, const std::vector<fs::path>& names) {
  Source source{.main = main};
  for (const fs::path& name : names) {
    source.files.push_back({name, hash_if_readable(main.parent_path() / name)});
  }
  return source;
}

Source Source::read_again(const fs::path& other_main) const {
  std::vector<fs::path> names(files.size());
  std::ranges::transform(files, names.begin(), &File::name);
  return read(other_main, names);
}

std::string Source::code_id() const {
  Digest digest;
  digest.add_text(build_id());
  if (translation.empty()) {
    for (const File& file : files) digest.add_text(file.hash);
  } else {
    digest.add_text(translation);
  }
  return digest.finish();
}

fs::path Source::named_at(const fs::path& file) const {
  return selection.empty() ? file : fs::path(file.string() + ':' + selection);
}

}  // namespace lockstep
