// A thin wrapper of SQLite. Every failure is a std::runtime_error that names the file.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "base/decimal.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace lockstep {

struct DiskFull : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The rows of one query. Finish with it before running the same SQL again.
class Rows {
 public:
  enum class Type : std::uint8_t { null, integer, real, text };

  explicit Rows(sqlite3_stmt* statement);

  bool next();

  int columns() const;
  std::string_view name(int column) const;
  Type type(int column) const;

  std::int64_t integer(int column) const;
  std::optional<std::int64_t> maybe_integer(int column) const;
  double real(int column) const;
  /// Like real(), but null reads as NaN, since SQLite stores a NaN as null.
  double figure(int column) const;
  std::string text(int column) const;
  Decimal decimal(int column) const;
  std::vector<std::byte> blob(int column) const;

 private:
  friend class Database;

  void bind(int index, std::integral auto value) { bind_integer(index, value); }
  template <class Value>
  void bind(int index, const std::optional<Value>& value) {
    if (value) {
      bind(index, *value);
    } else {
      bind_null(index);
    }
  }
  void bind(int index, double value);
  void bind(int index, std::string_view value);
  void bind(int index, const Decimal& value) { bind(index, value.text()); }
  void bind(int index, std::span<const std::byte> value);
  void bind_integer(int index, std::int64_t value);
  void bind_null(int index);
  void check(int result) const;

  /// Resets the statement when done with it. The Database finalises it.
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
};

class Database {
 public:
  enum class Access : std::uint8_t { read, write };

  Database(const std::filesystem::path& file, Access access);

  /// Statements are prepared once and kept, so values belong in `values` and never in `sql`.
  template <class... Values>
  Rows query(std::string_view sql, const Values&... values) {
    Rows rows(prepared(sql));
    if constexpr (sizeof...(values) > 0) {
      int index = 0;
      (rows.bind(++index, values), ...);
    }
    return rows;
  }

  template <class... Values>
  void run(std::string_view sql, const Values&... values) {
    query(sql, values...).next();
  }

  /// Like run(), with `numbers` bound after `values`.
  template <class... Values>
  void run_with(std::span<const double> numbers, std::string_view sql, const Values&... values) {
    Rows rows = query(sql, values...);
    int index = sizeof...(values);
    for (const double number : numbers) rows.bind(++index, number);
    rows.next();
  }

  /// The first column of the first row, or nothing if there is no row or the value is null.
  template <class... Values>
  std::optional<std::int64_t> integer(std::string_view sql, const Values&... values) {
    Rows rows = query(sql, values...);
    return rows.next() ? rows.maybe_integer(0) : std::nullopt;
  }

  /// Runs several statements, which can take no values.
  void script(const char* sql);

  /// Runs `work` in a transaction, so that it sees one snapshot and is committed whole or not at
  /// all.
  template <class Work>
  void transact(const Work& work) {
    run("BEGIN");
    try {
      work();
      run("COMMIT");
    } catch (...) {
      roll_back();
      throw;
    }
  }

 private:
  sqlite3_stmt* prepared(std::string_view sql);
  void roll_back();

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
  std::map<std::string, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>, std::less<>> cache_;
};

}  // namespace lockstep
