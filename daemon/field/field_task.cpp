#include "daemon/field/field_task.hpp"

#include "daemon/workers/packed_types.hpp"

namespace lockstep {

HostedField::HostedField(const StrategyModule& strategy, const FieldOrder& order,
                         const std::stop_token& stop)
    : worker_(strategy, Worker::Priority::background, stop) {
  worker_.ask(WorkerTask::start_field, order);
}

FieldStep HostedField::step() { return worker_.ask(WorkerTask::step_field).take<FieldStep>(); }

FieldHost::FieldHost(const StrategyModule& strategy, Unpacker& request)
    : field_(strategy, request.take<FieldOrder>()) {}

std::string FieldHost::step() { return packed(field_.step()); }

}  // namespace lockstep
