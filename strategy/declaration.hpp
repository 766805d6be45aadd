// LOCKSTEP_STRATEGY, with which a file tells Lockstep which of its types is the strategy.
#pragma once

namespace lockstep::declaration {

/// Describes a strategy that is written with plain doubles, and so cannot run in SIMD lanes.
template <class Struct>
struct Plain {
  static constexpr bool has_lanes = false;
  template <class Real>
  using With = Struct;
};

/// Describes a strategy that is a template on its number type, and so can run in SIMD lanes.
template <template <class> class Template>
struct InLanes {
  static constexpr bool has_lanes = true;
  template <class Real>
  using With = Template<Real>;
};

template <class Struct>
Plain<Struct> kind_of();
template <template <class> class Template>
InLanes<Template> kind_of();

/// Tells the LOCKSTEP_STRATEGY of the user's own file from those of the files that it includes.
template <int Level>
struct IncludeLevel {};

}  // namespace lockstep::declaration

/// Names the struct or template to run. Put it at the end of the strategy's file, outside any
/// namespace. It is ignored in an included file, so one strategy can be built from others.
#define LOCKSTEP_STRATEGY(Name)                                         \
  template <class...>                                                   \
  decltype(::lockstep::declaration::kind_of<Name>()) lockstep_strategy( \
      ::lockstep::declaration::IncludeLevel<__INCLUDE_LEVEL__>)
