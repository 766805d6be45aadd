// Finds and reads the candles that a request names.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "data/files/candle_run.hpp"
#include "data/store/store.hpp"

namespace lockstep {

/// Throws an InputError for text that is not a time.
Millis time_of(const std::string& text);

/// Which candle store to use, and which source's candles in it.
struct StoreChoice {
  std::filesystem::path folder = Store::usual_folder();
  std::string source;

  Store open() const;
};

/// Where candles come from (files, frames or the store), and how they are read.
struct CandleSource {
  std::vector<std::filesystem::path> files;
  std::vector<Frame> frames;  ///< Candles that the caller holds in memory, in place of files.
  DataRequest request;
  StoreChoice store;
  std::optional<Millis> from;
  std::optional<Millis> to;

  // resolve() sets the next three members.
  std::vector<Note> notes;
  std::shared_ptr<const std::vector<CandleRun>> in_memory;  ///< The frames' candles.
  bool is_from_store = false;

  bool is_given() const { return !files.empty() || !frames.empty() || in_memory; }

  /// Reads the frames, or replaces each folder by its files, or finds the wanted pairs in the
  /// store.
  void resolve();
  std::filesystem::path stored_file(const std::string& pair) const;

  /// Reads every candle, whatever `from` and `to` are, and adds the reader's notes to `all_notes`.
  std::vector<CandleRun> read(std::vector<Note>& all_notes) const;
};

/// The pairs that the frames and the files' names stand for, before or after `source` is resolved.
/// No file is read.
std::vector<std::string> pairs_named_in(const CandleSource& source);

/// Resolves `source`, and reads its wanted pairs between `from` and `to`. There is at least one
/// run, and none is empty. The reader's notes are added to `notes`.
std::vector<CandleRun> read_candles(CandleSource& source, std::vector<Note>& notes);

}  // namespace lockstep
