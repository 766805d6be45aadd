#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "data/files/candle_run.hpp"
#include "data/store/store.hpp"

namespace lockstep {

/// Throws an InputError for what is not a time.
Millis time_of(const std::string& text);

/// Adds the pairs between the commas of a flag's value.
void add_pairs(std::vector<std::string>& pairs, const std::string& text);

inline constexpr const char* which_source_help =
    "Whose candles to take from the store, where it has several";

struct StoreFlags {
  std::filesystem::path folder = Store::usual_folder();
  std::string source;

  /// With no `source_help`, there is no --source.
  void declare(Command& command, const std::string& source_help);
  Store open() const;
};

/// Where candles come from, and how their files are read.
struct SourceFlags {
  std::vector<std::filesystem::path> files;
  std::vector<Frame> frames;  ///< In place of files, from Python.
  DataRequest request;
  StoreFlags store;
  std::optional<Millis> from;
  std::optional<Millis> to;

  // Set by settle().
  std::vector<Note> notes;
  std::shared_ptr<const std::vector<CandleRun>> in_memory;  ///< The frames' candles.
  bool is_from_store = false;

  void declare_rules(Command& command);
  void declare_timeframe(Command& command);
  bool is_given() const { return !files.empty() || !frames.empty() || in_memory; }

  /// Once all flags are in: puts their files in the place of folders, or, with none given, finds
  /// the wanted pairs in the store.
  void settle();
  std::filesystem::path stored_file(const std::string& pair) const;

  /// Whole, whatever `from` and `to` are. Adds to `all_notes`.
  std::vector<CandleRun> read(std::vector<Note>& all_notes) const;
};

}  // namespace lockstep
