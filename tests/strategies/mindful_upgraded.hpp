// The same strategy as other code, whose saved states do not fit.
#include "mindful_rules.hpp"

LOCKSTEP_STRATEGY(Mindful);
