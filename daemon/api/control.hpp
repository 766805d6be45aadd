// The instructions that an operator can send, as the API and the command line both offer them.
#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>

#include "base/json_fwd.hpp"
#include "daemon/engine/instruction.hpp"

namespace lockstep {

struct Control {
  Instruction::Kind kind;
  const char* summary;
  bool takes_pair = false;

  bool takes_amounts() const { return kind == Instruction::Kind::accept_sale; }
  bool takes_round() const { return kind == Instruction::Kind::approve; }
  std::string path() const { return "/api/v1/" + std::string(name_of(kind)); }
};

inline constexpr std::array control_routes{
    Control{Instruction::Kind::pause, "Stop entering; exits go on"},
    Control{Instruction::Kind::resume, "Enter again after a pause, or a halt by a risk limit"},
    Control{Instruction::Kind::flatten, "Pause, and close every position at market"},
    Control{Instruction::Kind::close, "Close one pair's position at market", true},
    Control{Instruction::Kind::block, "Stop entering one pair", true},
    Control{Instruction::Kind::unblock, "Enter a blocked pair again", true},
    Control{Instruction::Kind::accept_sale, "Book a position's coins as sold by hand", true},
    Control{Instruction::Kind::approve, "Promote the challenger that is proposed"},
    Control{Instruction::Kind::rollback, "Go back to the parameters before the latest promotion"}};

/// Reads a request's body. Throws an InputError that names the field at fault. One of `pairs` is
/// taken as it is written, since a replay's may have no slash.
Instruction read_instruction(const Control& control, std::string_view body,
                             std::span<const std::string> pairs);

/// Gives the route's operation for the OpenAPI document.
Json describe_control(const Control& control);

}  // namespace lockstep
