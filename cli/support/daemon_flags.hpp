#pragma once

#include "cli/support/command.hpp"
#include "daemon/client/daemon_client.hpp"

namespace lockstep {

/// Gives a command the options that say where a running daemon and its token are.
const DaemonLocation& add_daemon_flags(Command& command);

}  // namespace lockstep
