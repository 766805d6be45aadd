#include "daemon/workers/worker.hpp"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <system_error>

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/log.hpp"
#include "daemon/workers/packed_types.hpp"
#include "kernels/run.hpp"

namespace lockstep {
namespace {

// Time counts only while a worker computes or sleeps, so neither a busy nor a suspended machine
// uses these up.
constexpr std::chrono::seconds time_for_a_call{3};
constexpr std::chrono::milliseconds more_for_each_candle{5};
/// This allows for reading the journal, compiling, and waiting for a GPU.
constexpr std::chrono::minutes time_between_calls{10};
constexpr std::int64_t memory_for_a_call = std::int64_t{1} << 30U;

/// A failure to start a worker is a StrategyFault, so the daemon goes on without the strategy.
void demand(bool has_worked, int error) {
  if (has_worked) return;
  throw StrategyFault(fmt::format("the strategy could not be given a process ({})",
                                  std::generic_category().message(error)));
}

class MemoryFile {
 public:
  MemoryFile() { demand(descriptor_ >= 0, errno); }
  ~MemoryFile() { close(descriptor_); }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;

  int descriptor() const { return descriptor_; }

  std::shared_ptr<SharedMemory> map() const {
    constexpr std::size_t size = sizeof(SharedMemory);
    void* const place =
        ftruncate(descriptor_, size) != 0
            ? MAP_FAILED
            : mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_, 0);
    demand(place != MAP_FAILED, errno);
    return {new (place) SharedMemory, [](SharedMemory* shared) { munmap(shared, size); }};
  }

 private:
  int descriptor_ = memfd_create("lockstep-worker", MFD_CLOEXEC);
};

/// A key that the configuration takes from the environment has been wiped there already.
std::vector<char*> worker_environment() {
  constexpr std::array withheld{"CREDENTIALS_DIRECTORY=", "LOCKSTEP_TOKEN=", "NOTIFY_SOCKET="};
  std::vector<char*> settings;
  for (char* const* next = environ; *next != nullptr; ++next) {
    const std::string_view setting = *next;
    if (std::ranges::none_of(withheld, [&](const char* name) { return setting.starts_with(name); }))
      settings.push_back(*next);
  }
  settings.push_back(nullptr);
  return settings;
}

pid_t start_worker(const MemoryFile& memory) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, memory.descriptor(), shared_descriptor);
  posix_spawn_file_actions_addclosefrom_np(&files, shared_descriptor + 1);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);

  // A terminal and systemd send these to all of the daemon's processes, and it needs its workers
  // until it has stopped.
  sigset_t blocked;
  sigemptyset(&blocked);
  for (const int signal : {SIGTERM, SIGINT, SIGHUP, SIGPIPE}) sigaddset(&blocked, signal);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &blocked);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

  std::string name = "lockstep";
  std::string argument = worker_argument;
  const std::array<char*, 3> words{name.data(), argument.data(), nullptr};
  pid_t worker = 0;
  // That link leads to this very program even after an upgrade has replaced its file.
  const int error = posix_spawn(&worker, "/proc/self/exe", &files, &attributes, words.data(),
                                worker_environment().data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  demand(error == 0, error);
  return worker;
}

std::string text_of(const CallRecord::Text& text) {
  return {text.data(), strnlen(text.data(), text.size())};
}

std::string describe_death(int status, const CallRecord& calls) {
  if (const std::string what = text_of(calls.exception); !what.empty())
    return fmt::format("threw an exception ({})", what);
  if (WIFEXITED(status)) return fmt::format("exited with status {}", WEXITSTATUS(status));
  if (WTERMSIG(status) == SIGKILL) return "was killed, perhaps for lack of memory";
  const char* const signal = sigdescr_np(WTERMSIG(status));
  return fmt::format("crashed ({})", signal == nullptr ? "an unknown signal" : signal);
}

}  // namespace

void Worker::Process::end() {
  if (id == 0) return;
  kill(id, SIGKILL);
  while (waitpid(id, nullptr, 0) < 0 && errno == EINTR) {
  }
  id = 0;
}

Worker::Worker(const StrategyModule& strategy, Priority priority, std::stop_token stop)
    : name_(strategy.name), stop_(std::move(stop)) {
  const MemoryFile memory;
  shared_ = memory.map();
  shared_->daemon = getpid();
  link_.emplace(shared_->buffer, Link::End::daemon, [this] { look(); });
  process_.id = start_worker(memory);
  const bool is_background = priority == Priority::background;
  ask(WorkerTask::load, log_level(), is_background, name_, copy_of(strategy, is_background));
}

Unpacker Worker::exchange(WorkerTask task, std::string_view request) {
  task_ = task;
  stretch_.reset();
  link_->send(request);
  Unpacker reply(link_->receive());
  const auto status = reply.take<ReplyStatus>();
  if (status == ReplyStatus::done) return reply;
  const auto error = reply.take<std::string>();
  if (status == ReplyStatus::input_error) throw InputError("{}", error);
  throw std::runtime_error(error);
}

void Worker::look() {
  const CallRecord& calls = shared_->calls;
  if (int status = 0; waitpid(process_.id, &status, WNOHANG) != 0) {
    process_.id = 0;
    fail(describe_death(status, calls));
  }
  if (stop_.stop_requested()) {
    process_.end();
    throw Cancelled();
  }

  const Usage usage = Usage::of(process_.id);
  const std::pair now(calls.begun.load(), calls.running.load());
  if (!stretch_ || stretch_->calls != now) stretch_ = Stretch{now, usage};
  if (usage.is_asleep) stretch_->asleep += Link::tick;
  const bool is_in_call = now.second > 0;
  std::chrono::milliseconds limit = time_between_calls;
  if (task_ == WorkerTask::decide || task_ == WorkerTask::save) {
    limit = time_for_a_call;
  } else if (is_in_call) {
    limit = time_for_a_call + more_for_each_candle * static_cast<std::int64_t>(calls.candles);
  }
  if (usage.cpu_time - stretch_->at_start.cpu_time + stretch_->asleep > limit)
    fail("did not return");
  if (is_in_call && usage.resident_bytes - stretch_->at_start.resident_bytes > memory_for_a_call)
    fail("took more than 1 GiB of memory");
}

void Worker::fail(const std::string& cause) {
  process_.end();
  const CallRecord& calls = shared_->calls;
  FaultSite site{
      .phase = calls.phase, .code_id = text_of(calls.code_id), .is_in_call = calls.running > 0};
  std::string culprit = calls.running == 0 ? "the process of the strategy " + name_
                                           : "the strategy " + text_of(calls.name);
  if (calls.running == 1 && calls.described == calls.begun) {
    site.params = text_of(calls.params);
    if (!site.params->empty()) culprit += " with " + *site.params;
    if (calls.candle.time >= 0) site.candle = calls.candle;
  }
  throw WorkerFault(culprit + ' ' + cause, std::move(site));
}

Unpacker sweep_in_worker(const StrategyModule& strategy, const Compute& compute,
                         const std::stop_token& stop,
                         const std::function<Unpacker(Worker&, const Compute&)>& ask) {
  const auto attempt = [&](const Compute& on) {
    Worker worker(strategy, Worker::Priority::background, stop);
    return ask(worker, on);
  };
  try {
    return attempt(compute);
  } catch (const WorkerFault& fault) {
    if (!fault.site.params) attempt({.backend = BackendRequest::scalar, .threads = 1});
    throw;
  }
}

}  // namespace lockstep
