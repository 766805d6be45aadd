#include "mindful_rules.hpp"

LOCKSTEP_STRATEGY(Mindful);
