// Keeps a StandingField in a worker process, where its strategy can do no harm.
#pragma once

#include <stop_token>

#include "daemon/field/field.hpp"
#include "daemon/workers/worker.hpp"

namespace lockstep {

/// Each call throws what Worker::ask() does.
class HostedField {
 public:
  HostedField(const StrategyModule& strategy, const FieldOrder& order, const std::stop_token& stop);

  FieldStep step();

 private:
  Worker worker_;
};

/// Runs in the worker, and answers a HostedField.
class FieldHost {
 public:
  FieldHost(const StrategyModule& strategy, Unpacker& request);

  std::string step();

 private:
  StandingField field_;
};

}  // namespace lockstep
