#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <mutex>
#include <string>
#include <variant>
#include <vector>

struct sqlite3;

namespace voxmill {

// A SQLite file that this process alone holds. Each statement is on disk when it returns. Failures throw write_failed.
class Database {
 public:
  using Value = std::variant<std::string_view, double>;
  using Rows = std::vector<std::vector<std::string>>;

  explicit Database(std::filesystem::path path);

  // Any thread may call it. Null comes back as an empty text.
  Rows run(const char* statement, std::initializer_list<Value> values = {});

  // The same for a statement that does not make the file grow. On a full disk its journal takes the place of a reserve.
  Rows run_in_place(const char* statement, std::initializer_list<Value> values = {});

  // All or none of them.
  void run_together(const std::string& statements);

  // It grows as the disk allows.
  void fill_reserve(std::uintmax_t least = kLeastReserveBytes);

 private:
  static constexpr std::uintmax_t kLeastReserveBytes = 256 << 10;

  void check(int code) const;

  std::filesystem::path path_;
  std::filesystem::path reserve_;
  std::recursive_mutex mutex_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

}  // namespace voxmill
