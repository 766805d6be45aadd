#include "base/system/child_process.hpp"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <system_error>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/system/files.hpp"
#include "base/system/temporary_folder.hpp"
#include "base/text.hpp"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

bool is_executable(const fs::path& file) {
  std::error_code unreachable;
  return is_regular_file(file, unreachable) && access(file.c_str(), X_OK) == 0;
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

std::vector<std::string> child_environment(const fs::path& folder) {
  std::vector<std::string> settings{"LC_ALL=C", "TMPDIR=" + folder.string()};
  for (char* const* next = environ; *next != nullptr; ++next) {
    const std::string_view setting = *next;
    if (setting.starts_with("LC_ALL=") || setting.starts_with("TMPDIR=")) continue;
    settings.emplace_back(setting);
  }
  return settings;
}

pid_t spawn(std::vector<std::string>& words, const fs::path& folder, const fs::path& output) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, output.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  posix_spawn_file_actions_addchdir_np(&files, folder.c_str());

  // Ctrl-C must reach the child even while this thread blocks it.
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

  std::vector<std::string> environment = child_environment(folder);
  pid_t child = 0;
  const int error = posix_spawn(&child, words.front().c_str(), &files, &attributes,
                                pointers_to(words).data(), pointers_to(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) {
    throw std::system_error(error, std::generic_category(), "cannot run " + words.front());
  }
  return child;
}

}  // namespace

std::string environment_variable(const char* name) {
  const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets any
  return value == nullptr ? "" : value;
}

std::optional<fs::path> find_program(std::string_view name) {
  if (name.find('/') != std::string_view::npos) {
    return is_executable(name) ? std::optional(fs::absolute(name)) : std::nullopt;
  }
  const std::string folders = environment_variable("PATH");
  for (const std::string_view folder : split(folders, ':')) {
    const fs::path file = fs::path(folder) / name;
    if (!folder.empty() && is_executable(file)) return absolute(file);
  }
  return std::nullopt;
}

ChildResult run_child(std::vector<std::string> words, const fs::path& folder,
                      const std::stop_token& stop) {
  constexpr int signal_base = 128;
  const TemporaryFolder scratch;
  const fs::path output = scratch.path() / "output";
  const pid_t child = spawn(words, absolute(folder), output);
  {
    // The child is not reaped yet, so its number cannot have passed to another process.
    const std::stop_callback on_stop(stop, [child] { kill(child, SIGKILL); });
    siginfo_t ending{};
    while (waitid(P_PID, child, &ending, WEXITED | WNOWAIT) < 0) {
      if (errno == EINTR) continue;
      throw std::system_error(errno, std::generic_category(), "cannot wait for " + words.front());
    }
  }
  int raw = 0;
  waitpid(child, &raw, 0);
  return {WIFEXITED(raw) ? WEXITSTATUS(raw) : signal_base + WTERMSIG(raw), read_bytes(output)};
}

std::string shell_word(const fs::path& path) {
  std::string text = (path.string().starts_with('-') ? "./" : "") + path.string();
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_-+./").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return text;
  std::string quoted = "'";
  for (const char letter : text) quoted += letter == '\'' ? R"('\'')" : std::string(1, letter);
  return quoted + "'";
}

}  // namespace lockstep
