#include "daemon/journal/backup.hpp"

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "base/error.hpp"
#include "base/system/files.hpp"
#include "base/time/time.hpp"
#include "daemon/journal/reader.hpp"
#include "daemon/journal/schema.hpp"
#include "daemon/runtime/state_folder.hpp"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

/// A daemon that starts from a backup adopts what the venue shows, but not what operators have said
/// since, such as a pause. So it makes no entry until it is resumed.
void pause_real_entries(Database& copy) {
  const auto is_live =
      copy.integer("SELECT json_extract(settings, '$.mode') = 'live' FROM epochs LIMIT 1");
  if (is_live != 1) return;
  copy.run(
      "UPDATE checkpoint SET controls = json_set(controls, '$.paused', ?)",
      fmt::format("this journal is a backup of {}; check the positions, and run `lockstep resume`",
                  format_time(wall_time())));
}

BackupSummary fill(JournalReader& journal, const fs::path& folder) {
  const fs::path file = journal_file(folder);
  copy_journal(journal.database(), file);
  // The modules are copied after the journal, since each is kept before its epoch begins.
  if (const fs::path modules = kept_modules(journal.folder()); exists(modules)) {
    create_directory(kept_modules(folder));
    for (const fs::directory_entry& entry : fs::directory_iterator(modules)) {
      const fs::path& module = entry.path();
      if (module.extension() != ".so") continue;
      const fs::path partial = kept_modules(folder) / "partial";
      copy_file(module, partial);
      rename_durably(partial, kept_modules(folder) / module.filename());
    }
  }
  Database copy(file, Database::Access::write);
  check_integrity(copy, file);
  pause_real_entries(copy);
  const auto count = [&](const char* table) {
    return copy.integer(fmt::format("SELECT count(*) FROM {}", table)).value_or(0);
  };
  return {count("orders"), count("fills"), count("open_positions"), file_size(file)};
}

}  // namespace

BackupSummary back_up(const fs::path& state_folder, const fs::path& folder) {
  JournalReader journal = JournalReader::open_existing(state_folder);
  const fs::path name = folder.has_filename() ? folder : folder.parent_path();
  if (exists(symlink_status(name)))
    throw InputError("{} exists already; name a new folder", name.string());
  std::string partial = name.string() + ".partial-XXXXXX";
  if (mkdtemp(partial.data()) == nullptr) {
    throw InputError("{} cannot be made ({}); choose another path", name.string(),
                     std::generic_category().message(errno));
  }
  try {
    const BackupSummary summary = fill(journal, partial);
    make_private(partial);
    rename_durably(partial, name);
    return summary;
  } catch (...) {
    std::error_code ignored;
    fs::remove_all(partial, ignored);
    throw;
  }
}

}  // namespace lockstep
