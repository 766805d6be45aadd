#include "daemon/workers/serve.hpp"

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/log.hpp"
#include "daemon/adapt/round_task.hpp"
#include "daemon/evaluation/evaluation_task.hpp"
#include "daemon/field/field_task.hpp"
#include "daemon/runtime/priority.hpp"
#include "daemon/service/stop_check.hpp"
#include "daemon/workers/hosted_strategies.hpp"
#include "daemon/workers/packed_types.hpp"
#include "daemon/workers/takeover.hpp"
#include "daemon/workers/tracing.hpp"
#include "daemon/workers/warm_up_tasks.hpp"

namespace lockstep {
namespace {

SharedMemory& join_daemon() {
  struct stat facts{};
  void* const place = fstat(shared_descriptor, &facts) != 0 || facts.st_size != sizeof(SharedMemory)
                          ? MAP_FAILED
                          : mmap(nullptr, sizeof(SharedMemory), PROT_READ | PROT_WRITE, MAP_SHARED,
                                 shared_descriptor, 0);
  if (place == MAP_FAILED) throw InputError("{} is for the daemon's own use", worker_argument);
  close(shared_descriptor);
  auto& shared = *static_cast<SharedMemory*>(place);

  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != shared.daemon) std::_Exit(1);
  prctl(PR_SET_NAME, "lockstep-worker");
  // When memory runs out, the kernel should end this process and not the daemon.
  std::ofstream("/proc/self/oom_score_adj") << 1000;
  // A worker is ended by a signal, which would lose what a strategy had printed.
  static_cast<void>(std::setvbuf(stdout, nullptr, _IOLBF, 0));
  return shared;
}

class Server {
 public:
  std::string answer(Unpacker& request) {
    try {
      return packed(ReplyStatus::done) + run(request);
    } catch (const InputError& error) {
      return packed(ReplyStatus::input_error, std::string(error.what()));
    } catch (const std::exception& error) {
      return packed(ReplyStatus::other_error, std::string(error.what()));
    }
  }

 private:
  std::string run(Unpacker& request) {
    switch (request.take<WorkerTask>()) {
      case WorkerTask::load:
        load(request);
        break;
      case WorkerTask::measure:
        return serve_measure(*strategy_, request);
      case WorkerTask::check_stops:
        return serve_stop_check(*strategy_, request);
      case WorkerTask::try_warm_up:
        return serve_warm_up_trial(*strategy_, request);
      case WorkerTask::try_generated_warm_up:
        return serve_generated_warm_up(*strategy_, request);
      case WorkerTask::take_over:
        return serve_takeover(*strategy_, request);
      case WorkerTask::start:
        host_.emplace(*strategy_, request);
        break;
      case WorkerTask::decide:
        return host_->decide(request);
      case WorkerTask::save:
        return host_->save();
      case WorkerTask::evaluate:
        return serve_evaluation(*strategy_, request);
      case WorkerTask::round:
        return serve_round(*strategy_, request);
      case WorkerTask::start_field:
        field_.emplace(*strategy_, request);
        break;
      case WorkerTask::step_field:
        return field_->step();
    }
    return {};
  }

  void load(Unpacker& request) {
    set_log_level(request.take<LogLevel>());
    if (request.take<bool>()) yield_to_trading();
    const auto name = request.take<std::string>();
    const auto copy = request.take<ModuleCopy>();
    strategy_ = &traced(copy.bytes.empty() ? *StrategyChoice::named(name).module : load_copy(copy));
  }

  const StrategyModule* strategy_ = nullptr;
  std::optional<StrategyHost> host_;
  std::optional<FieldHost> field_;
};

}  // namespace

void serve_if_worker(int argc, const char* const* argv) {
  if (argc != 2 || std::string_view(argv[1]) != worker_argument) return;
  SharedMemory& shared = join_daemon();
  trace_calls_in(shared.calls);
  Link link_to_daemon(shared.buffer, Link::End::worker);
  Server server;
  for (;;) {
    Unpacker request(link_to_daemon.receive());
    link_to_daemon.send(server.answer(request));
  }
}

}  // namespace lockstep
