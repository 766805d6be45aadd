// Everything that a strategy needs. See docs/strategies.md.
#pragma once

#include <array>

#include "strategy/context.hpp"
#include "strategy/declaration.hpp"
#include "strategy/exits/roi.hpp"
#include "strategy/exits/stops.hpp"
#include "strategy/exits/timers.hpp"
#include "strategy/indicators.hpp"
#include "strategy/math.hpp"
#include "strategy/names.hpp"
#include "strategy/orders.hpp"
#include "strategy/param.hpp"
#include "strategy/requirements.hpp"
#include "strategy/setup.hpp"
#include "strategy/shared_series.hpp"
