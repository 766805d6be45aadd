#include "support/servers/network.hpp"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>

#include "support/process.hpp"

namespace lockstep::test {

Driver::Driver() : loop_(std::make_shared<asio::io_context>(1)) {}

void Driver::finish(Task<> task) {
  std::optional<std::exception_ptr> outcome;
  asio::co_spawn(*loop_, std::move(task),
                 [&](const std::exception_ptr& error) { outcome = error; });
  loop_->restart();
  while (!outcome) loop_->run_one();
  if (*outcome) std::rethrow_exception(*outcome);
}

void Driver::start(Task<> task) { spawn(loop_->get_executor(), std::move(task)); }

Certificate make_certificate(const Scratch& scratch, const std::string& name) {
  Certificate made{scratch / (name + ".pem"), scratch / (name + ".key")};
  const Outcome outcome = run_program(
      {"req", "-x509", "-newkey", "ed25519", "-noenc", "-days", "2", "-subj", "/CN=Lockstep test",
       "-addext", "subjectAltName=" + name, "-out", made.file, "-keyout", made.key},
      "openssl");
  if (outcome.status != 0) throw std::runtime_error(outcome.err);
  return made;
}

}  // namespace lockstep::test
