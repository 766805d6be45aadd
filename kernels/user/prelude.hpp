// The compiler reads this, then a user's file, and then the unit of one variant.
#pragma once

#include "strategy/declaration.hpp"

namespace lockstep_unit {

/// That of the user's file too. Compilers differ in where they start to count.
using OwnLevel = lockstep::declaration::IncludeLevel<__INCLUDE_LEVEL__>;

}  // namespace lockstep_unit
