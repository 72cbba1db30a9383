#include "jobs/journal.h"

#include <fcntl.h>
#include <fmt/ranges.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <fstream>
#include <random>

#include "base/atomic_file.h"
#include "base/error.h"

namespace voxmill {
namespace {

// The format's version is in the name. A line is numbers of 16 hexadecimal digits, each followed by one byte.
constexpr std::string_view kFilePrefix = "journal-v2-";
using Fields = std::array<std::uint64_t, 10>;
constexpr std::pair<std::string_view, std::size_t> kVersions[] = {{"journal-v1-", 8}, {kFilePrefix, 10}};
constexpr std::size_t kFieldBytes = 17;

// None for a line that a power cut has left as zeros.
std::optional<Fields> parse(std::string_view line) {
  Fields fields{};
  for (std::size_t at = 0; at < line.size() / kFieldBytes; ++at) {
    const char* digits = &line[at * kFieldBytes];
    const char* end = digits + kFieldBytes - 1;
    if (std::from_chars(digits, end, fields[at], 16).ptr != end) return std::nullopt;
  }
  return fields;
}

}  // namespace

Journal::Journal(std::filesystem::path folder) : folder_(std::move(folder)) { refresh(); }

void Journal::refresh() {
  const std::lock_guard lock(mutex_);
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder_, error), end; !error && entry != end; entry.increment(error)) {
    if (std::error_code ignored; !entry->is_regular_file(ignored) || entry->path() == own_path_) continue;
    for (const auto& [prefix, fields_in_line] : kVersions) {
      if (entry->path().filename().native().starts_with(prefix)) read_rest(entry->path(), fields_in_line);
    }
  }
}

void Journal::read_rest(const std::filesystem::path& file, std::size_t fields_in_line) {
  std::streamoff& position = bytes_read_[file];
  std::ifstream stream(file, std::ios::binary);
  stream.seekg(position);
  for (std::string line(fields_in_line * kFieldBytes, '\0'); stream.read(line.data(), std::ssize(line));
       position += std::ssize(line)) {
    const std::optional<Fields> fields = parse(line);
    if (!fields) continue;
    const auto [output, generation, recipe, place, range, content, bytes, modified, query, written] = *fields;
    Entry& entry = entries_[output];
    if (generation < entry.generation) continue;
    // Two runs with other options wrote it at once, and either may have been the last.
    const bool is_contested = generation == entry.generation && recipe != entry.provenance.recipe;
    entry = {generation, {is_contested ? 0 : recipe, place, range, content, bytes, modified, query, written}};
  }
}

std::optional<Provenance> Journal::find(std::uint64_t output) const {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(output);
  return found != entries_.end() ? std::optional(found->second.provenance) : std::nullopt;
}

void Journal::record(std::uint64_t output, const Provenance& provenance) {
  const std::lock_guard lock(mutex_);
  if (!own_file_) open_own_file();
  Entry& entry = entries_[output];
  entry = {entry.generation + 1, provenance};
  const auto [recipe, place, range, content, bytes, modified, query, written] = provenance;
  const Fields fields = {output, entry.generation, recipe, place, range, content, bytes, modified, query, written};
  // If the write fails, the file is closed: no line may follow half of one.
  FileDescriptor file = std::exchange(own_file_, FileDescriptor());
  write_all(file.get(), fmt::format("{:016x}\n", fmt::join(fields, " ")), own_path_.native());
  own_file_ = std::move(file);
}

void Journal::open_own_file() {
  std::random_device random;
  own_path_ = folder_ / fmt::format("{}{:08x}{:08x}", kFilePrefix, random(), random());
  std::error_code error;
  std::filesystem::create_directories(folder_, error);
  if (!error) own_file_ = FileDescriptor(::open(own_path_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666));
  if (own_file_) return;
  const int number = error ? error.value() : errno;
  throw Error(ErrorCode::write_failed, "cannot write {}: {}", own_path_.native(), describe_errno(number));
}

}  // namespace voxmill
