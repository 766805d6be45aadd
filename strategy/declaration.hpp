// How a file names its strategy.
#pragma once

namespace lockstep::declaration {

/// A strategy that is written with plain doubles.
template <class Struct>
struct Plain {
  static constexpr bool has_lanes = false;
  template <class Real>
  using With = Struct;
};

/// A strategy that is a template on its number type.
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

template <int Level>
struct IncludeLevel {};

}  // namespace lockstep::declaration

/// Ends a strategy's file, outside any namespace, and names the struct or template to run. Those of
/// files that it includes do not count, so one strategy can be built from others.
#define LOCKSTEP_STRATEGY(Name)                                         \
  template <class...>                                                   \
  decltype(::lockstep::declaration::kind_of<Name>()) lockstep_strategy( \
      ::lockstep::declaration::IncludeLevel<__INCLUDE_LEVEL__>)
