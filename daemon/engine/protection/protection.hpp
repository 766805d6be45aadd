#pragma once

#include "base/names.hpp"

namespace lockstep {

/// Who carries a position's stop out.
LOCKSTEP_NAMED_ENUM(Protection,
                    no_stop,    ///< The strategy has set none.
                    resting,    ///< The broker.
                    watched,    ///< The daemon, for as long as it runs and has quotes.
                    too_small,  ///< Nobody: the position is under the venue's minimum.
                    unknown,    ///< The broker has not yet said whether it has the stop.
                    bare        ///< Nobody: no stop rests, and the daemon cannot sell just now.
);

}  // namespace lockstep
