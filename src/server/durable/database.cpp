#include "server/durable/database.h"

#include <fcntl.h>
#include <sqlite3.h>

#include <algorithm>

#include "base/error.h"
#include "base/file_descriptor.h"

namespace voxmill {

Database::Database(std::filesystem::path path)
    : path_(std::move(path)), reserve_(path_.parent_path() / "reserve"), handle_(nullptr, sqlite3_close) {
  sqlite3* opened = nullptr;
  const int code = sqlite3_open(path_.c_str(), &opened);
  handle_.reset(opened);
  check(code);
  // What is deleted is overwritten, and no journal keeps it.
  for (const char* statement : {"PRAGMA locking_mode = EXCLUSIVE", "PRAGMA journal_mode = TRUNCATE",
                                "PRAGMA synchronous = FULL", "PRAGMA secure_delete = ON"}) {
    run(statement);
  }
  // It takes the lock for good. A new file has nothing to guard yet, and would need room for its first page.
  if (std::error_code ignored; std::filesystem::file_size(path_, ignored) > 0) run_together("");
  fill_reserve();
}

// Enough for the journal of the largest result, unless that would be much of what is free.
void Database::fill_reserve(std::uintmax_t least) {
  constexpr std::uintmax_t kReserveBytes = 32 << 20;
  const std::lock_guard lock(mutex_);
  const FileDescriptor file(::open(reserve_.c_str(), O_CREAT | O_WRONLY | O_CLOEXEC, 0600));
  std::error_code error;
  const std::uintmax_t room =
      std::filesystem::file_size(reserve_, error) + std::filesystem::space(reserve_, error).available;
  const std::uintmax_t bytes = std::min(kReserveBytes, std::max(room / 4, std::min(room, least)));
  if (file && !error && bytes > 0) ::posix_fallocate(file.get(), 0, static_cast<off_t>(bytes));
}

Database::Rows Database::run_in_place(const char* statement, std::initializer_list<Value> values) {
  const std::lock_guard lock(mutex_);
  std::error_code error;
  const std::uintmax_t reserved = std::filesystem::file_size(reserve_, error);
  try {
    return run(statement, values);
  } catch (const Error&) {
    if (error || ::truncate(reserve_.c_str(), 0) != 0) throw;
  }
  const auto refill = [&](const void*) { fill_reserve(std::max(reserved, kLeastReserveBytes)); };
  const std::unique_ptr<const void, decltype(refill)> refilled_after(this, refill);
  return run(statement, values);
}

void Database::run_together(const std::string& statements) {
  const std::lock_guard lock(mutex_);
  try {
    check(sqlite3_exec(handle_.get(), fmt::format("BEGIN EXCLUSIVE; {}; COMMIT", statements).c_str(), nullptr, nullptr,
                       nullptr));
  } catch (const Error&) {
    sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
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
