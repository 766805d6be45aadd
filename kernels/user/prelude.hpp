// The first of three files that make up a user's module: this one, then the user's, and then the
// *_unit.hpp of one variant.
#pragma once

#include "strategy/declaration.hpp"

namespace lockstep_unit {

/// The include depth of this file, and so of the user's. It is measured, because compilers start to
/// count at different numbers.
using OwnLevel = lockstep::declaration::IncludeLevel<__INCLUDE_LEVEL__>;

}  // namespace lockstep_unit
