#include <exception>
#include <iostream>

#include "base/error.hpp"
#include "cli/commands/commands.hpp"
#include "cli/support/logging.hpp"

int main(int argc, char** argv) {
  try {
    lockstep::start_logging();
    lockstep::dispatch(argc, argv);
    if (!std::cout.flush()) throw std::runtime_error("cannot write to standard output");
    return 0;
  } catch (const std::exception& error) {
    lockstep::report_failure(error.what());
    return dynamic_cast<const lockstep::InputError*>(&error) != nullptr ? 2 : 1;
  }
}
