#include "support/network.hpp"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/use_future.hpp>

#include "support/process.hpp"

namespace lockstep::test {

void Driver::finish(Task<> task) {
  asio::co_spawn(loop_.executor(), std::move(task), asio::use_future).get();
}

void Driver::call(const std::function<void()>& action) {
  asio::post(loop_.executor(), asio::use_future(action)).get();
}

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
