// Converts Python's objects to the engine's, and back. Whatever calls into Python takes the GIL
// itself.
#pragma once

#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <nanobind/nanobind.h>

#include "backtest/run/context.hpp"
#include "backtest/search/samplers/proposer.hpp"
#include "data/formats/table.hpp"

namespace lockstep {

namespace nb = nanobind;

template <class Work>
auto without_gil(const Work& work) {
  const nb::gil_scoped_release free;
  return work();
}

/// Arrays cross as bytes, which NumPy reads and writes in one step.
template <class Value>
nb::bytes bytes_of(const std::vector<Value>& values) {
  return nb::bytes(values.data(), values.size() * sizeof(Value));
}

template <class Value>
std::vector<Value> values_in(nb::handle object) {
  const auto bytes = nb::cast<nb::bytes>(object);
  std::vector<Value> values(bytes.size() / sizeof(Value));
  if (!values.empty())
    std::memcpy(static_cast<void*>(values.data()), bytes.data(), values.size() * sizeof(Value));
  return values;
}

/// Replaces bytes that are not UTF-8, which a file's name may hold.
nb::str text_of(std::string_view text);

/// Wraps a `lockstep._frames.Table`.
Table table_of(nb::handle table);

/// Makes Feather and Parquet files go through pyarrow.
void use_pyarrow();

/// Wraps a `lockstep._cluster.Cluster`. None gives an empty evaluator.
RemoteEvaluator remote_evaluator_of(nb::handle cluster);

/// Wraps a `lockstep._search.Bridge`. None gives a null pointer.
std::shared_ptr<Proposer> proposer_of(nb::handle bridge);

/// Sends the engine's log to the logger "lockstep".
void log_to_python();

}  // namespace lockstep
