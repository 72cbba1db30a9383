#include "server/durable/database.h"

#include <sqlite3.h>

#include "base/error.h"

namespace voxmill {

Database::Database(std::filesystem::path path) : path_(std::move(path)), handle_(nullptr, sqlite3_close) {
  sqlite3* opened = nullptr;
  const int code = sqlite3_open(path_.c_str(), &opened);
  handle_.reset(opened);
  check(code);
  // What is deleted is overwritten, and no journal keeps it.
  for (const char* statement :
       {"PRAGMA locking_mode = EXCLUSIVE", "PRAGMA journal_mode = TRUNCATE", "PRAGMA synchronous = FULL",
        "PRAGMA secure_delete = ON", "BEGIN EXCLUSIVE", "COMMIT"}) {
    run(statement);
  }
}

Database::Rows Database::run(const char* statement, std::initializer_list<Value> values) {
  const std::lock_guard lock(mutex_);
  sqlite3_stmt* prepared = nullptr;
  check(sqlite3_prepare_v2(handle_.get(), statement, -1, &prepared, nullptr));
  const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> owner(prepared, sqlite3_finalize);
  int place = 0;
  for (const Value& value : values) {
    ++place;
    const auto* text = std::get_if<std::string_view>(&value);
    check(text != nullptr ? sqlite3_bind_text64(prepared, place, text->data(), text->size(), nullptr, SQLITE_UTF8)
                          : sqlite3_bind_double(prepared, place, std::get<double>(value)));
  }
  Rows rows;
  int code = sqlite3_step(prepared);
  for (; code == SQLITE_ROW; code = sqlite3_step(prepared)) {
    std::vector<std::string>& row = rows.emplace_back(sqlite3_column_count(prepared));
    for (int column = 0; column < std::ssize(row); ++column) {
      const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(prepared, column));
      if (text != nullptr) row[column].assign(text, sqlite3_column_bytes(prepared, column));
    }
  }
  check(code);
  return rows;
}

void Database::check(int code) const {
  if (code == SQLITE_OK || code == SQLITE_DONE) return;
  throw Error(
      ErrorCode::write_failed, "cannot use {}: {}", path_.native(),
      code == SQLITE_BUSY ? "another server has it; give each its own --state-dir" : sqlite3_errmsg(handle_.get()));
}

}  // namespace voxmill
