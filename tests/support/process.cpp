#include "support/process.hpp"

#include <chrono>
#include <csignal>
#include <stdexcept>
#include <thread>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/json.hpp"
#include "exchange/transport/http_client.hpp"

namespace lockstep::test {

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

void wait_until(const std::string& what, const std::function<bool()>& condition) {
  const auto deadline = SteadyClock::now() + std::chrono::minutes(8);
  while (!condition()) {
    if (SteadyClock::now() > deadline) throw std::runtime_error("gave up waiting for " + what);
    std::this_thread::sleep_for(std::chrono::milliseconds(3));
  }
}

Process::Process(const Words& arguments, const std::string& program) {
  Words words = Words{program} + arguments;
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, 0, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, 1, scratch_.write("out", "").c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&files, 2, scratch_.write("err", "").c_str(), O_WRONLY, 0);
  const int error = posix_spawnp(&pid_, program.c_str(), &files, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot run " + program);
}

Process::~Process() {
  if (ended()) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

bool Process::ended() {
  int raw = 0;
  if (!status_ && waitpid(pid_, &raw, WNOHANG) == pid_) {
    status_ = WIFEXITED(raw) ? WEXITSTATUS(raw) : 128 + WTERMSIG(raw);
  }
  return status_.has_value();
}

int Process::wait() {
  wait_until("a program to end", [this] { return ended(); });
  return status_.value_or(-1);
}

void Process::send(int signal) {
  if (!ended()) kill(pid_, signal);
}

int Process::stop(int signal) {
  send(signal);
  return wait();
}

std::string Process::await(const std::string& text) {
  std::string rest;
  wait_until(text, [&] {
    const bool was_over = ended();
    const std::string both = out() + err();
    const std::size_t start = both.find(text);
    const std::size_t end = both.find('\n', start);
    if (end == std::string::npos && was_over) {
      throw std::runtime_error("the program ended without printing " + text + ":\n" + both);
    }
    if (end != std::string::npos)
      rest = both.substr(start + text.size(), end - start - text.size());
    return end != std::string::npos;
  });
  return rest;
}

std::string Process::url() {
  const std::string prefix = "http://127.0.0.1:";
  return prefix + std::to_string(std::stoi(await(prefix)));
}

Outcome run_program(const Words& arguments, const std::string& program) {
  Process process(arguments, program);
  const int status = process.wait();
  return {status, process.out(), process.err()};
}

Json run_for_json(const Words& arguments) {
  const Outcome outcome = run_program(arguments + Words{"--json"});
  if (outcome.status != 0) throw std::runtime_error("the command failed:\n" + outcome.err);
  return parse_json(outcome.out);
}

Json get_json(const std::string& url, const std::string& target) {
  return parse_json(fetch(Url::parse(url, "http"), target).body);
}

}  // namespace lockstep::test
