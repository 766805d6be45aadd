#include "base/system/sqlite.hpp"

#include <cmath>
#include <stdexcept>

#include <fmt/core.h>
#include <sqlite3.h>

#include "base/text.hpp"

namespace lockstep {
namespace {

[[noreturn]] void fail(sqlite3* handle) {
  const std::string message =
      fmt::format("{}: {}", sqlite3_db_filename(handle, "main"), sqlite3_errmsg(handle));
  // An exhausted quota, and a full disk found while syncing, show as errors of I/O.
  const int code = sqlite3_errcode(handle);
  if (code == SQLITE_FULL || code == SQLITE_IOERR) throw DiskFull(message);
  throw std::runtime_error(code == SQLITE_BUSY ? message + "; another program is using it"
                                               : message);
}

}  // namespace

Rows::Rows(sqlite3_stmt* statement) : statement_(statement, sqlite3_reset) {}

void Rows::check(int result) const {
  if (result != SQLITE_OK) fail(sqlite3_db_handle(statement_.get()));
}

bool Rows::next() {
  const int result = sqlite3_step(statement_.get());
  if (result != SQLITE_ROW && result != SQLITE_DONE) check(result);
  return result == SQLITE_ROW;
}

int Rows::columns() const { return sqlite3_column_count(statement_.get()); }

std::string_view Rows::name(int column) const {
  return sqlite3_column_name(statement_.get(), column);
}

Rows::Type Rows::type(int column) const {
  switch (sqlite3_column_type(statement_.get(), column)) {
    case SQLITE_NULL:
      return Type::null;
    case SQLITE_INTEGER:
      return Type::integer;
    case SQLITE_FLOAT:
      return Type::real;
    default:
      return Type::text;
  }
}

std::int64_t Rows::integer(int column) const {
  return sqlite3_column_int64(statement_.get(), column);
}

std::optional<std::int64_t> Rows::maybe_integer(int column) const {
  return type(column) == Type::null ? std::nullopt : std::optional(integer(column));
}

double Rows::real(int column) const { return sqlite3_column_double(statement_.get(), column); }

double Rows::figure(int column) const {
  const double value = real(column);
  return value == 0 && type(column) == Type::null ? std::nan("") : value;
}

std::string Rows::text(int column) const {
  const auto* first = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  return {first, first + sqlite3_column_bytes(statement_.get(), column)};
}

Decimal Rows::decimal(int column) const {
  if (const auto value = Decimal::parse(text(column))) return *value;
  throw std::runtime_error(
      fmt::format("the journal is damaged: {} holds {}", name(column), excerpt(text(column))));
}

std::vector<std::byte> Rows::blob(int column) const {
  const auto* first = static_cast<const std::byte*>(sqlite3_column_blob(statement_.get(), column));
  return {first, first + sqlite3_column_bytes(statement_.get(), column)};
}

void Rows::bind_integer(int index, std::int64_t value) {
  check(sqlite3_bind_int64(statement_.get(), index, value));
}

void Rows::bind_null(int index) { check(sqlite3_bind_null(statement_.get(), index)); }

void Rows::bind(int index, double value) {
  check(sqlite3_bind_double(statement_.get(), index, value));
}

void Rows::bind(int index, std::string_view value) {
  check(sqlite3_bind_text64(statement_.get(), index, value.empty() ? "" : value.data(),
                            value.size(), SQLITE_TRANSIENT, SQLITE_UTF8));
}

void Rows::bind(int index, std::span<const std::byte> value) {
  check(sqlite3_bind_blob64(statement_.get(), index, value.data(), value.size(), SQLITE_TRANSIENT));
}

Database::Database(const std::filesystem::path& file, Access access)
    : handle_(nullptr, sqlite3_close) {
  constexpr int busy_timeout_millis = 5000;
  const int mode =
      access == Access::read ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
  sqlite3* opened = nullptr;
  // The path is made absolute, so that a name that starts with "file:" is not taken for a URI.
  const int result =
      sqlite3_open_v2(absolute(file).c_str(), &opened, mode | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(opened);
  if (result != SQLITE_OK) {
    throw std::runtime_error(fmt::format("{}: {}", file.string(), sqlite3_errstr(result)));
  }
  sqlite3_busy_timeout(opened, busy_timeout_millis);
}

void Database::script(const char* sql) {
  if (sqlite3_exec(handle_.get(), sql, nullptr, nullptr, nullptr) != SQLITE_OK) fail(handle_.get());
}

sqlite3_stmt* Database::prepared(std::string_view sql) {
  if (const auto found = cache_.find(sql); found != cache_.end()) return found->second.get();
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(handle_.get(), sql.data(), static_cast<int>(sql.size()), &statement,
                         nullptr) != SQLITE_OK) {
    fail(handle_.get());
  }
  cache_.try_emplace(std::string(sql), statement, sqlite3_finalize);
  return statement;
}

void Database::roll_back() {
  // Some errors, such as a full disk, have rolled the transaction back already.
  if (sqlite3_get_autocommit(handle_.get()) == 0) {
    sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
  }
}

}  // namespace lockstep
