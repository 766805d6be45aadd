#pragma once

namespace lockstep {

/// The main() of every program that runs a Daemon or tries a journal must call this first. If the
/// program was started as a Worker, this serves the daemon and never returns.
void serve_if_worker(int argc, const char* const* argv);

}  // namespace lockstep
