#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "base/file_descriptor.h"

namespace voxmill {

// How an output file was made. All zeros means that it is being replaced. One from a pipe has no place.
struct Provenance {
  std::uint64_t recipe = 0;    // a hash of the model and the text options
  std::uint64_t place = 0;     // a hash of the audio's absolute path or URL
  std::uint64_t range = 0;     // a hash of the part that was heard
  std::uint64_t content = 0;   // a hash of the audio file's bytes
  std::uint64_t bytes = 0;     // the audio file's size and
  std::uint64_t modified = 0;  // time, in nanoseconds
  // Version 1 of the journal has neither.
  std::uint64_t query = 0;    // a hash of the URL's query, without its signature
  std::uint64_t written = 0;  // a hash of the output's bytes, which shows an edit

  bool is_of_file() const { return bytes != 0; }
  bool operator==(const Provenance&) const = default;
};

// The provenance of each output in a folder, by a hash of its name. Each run appends to a file of its own and reads
// those of all, so runs need no lock, even on a network file system. Any thread may call it.
class Journal {
 public:
  explicit Journal(std::filesystem::path folder);

  // Reads what other runs have added since.
  void refresh();

  std::optional<Provenance> find(std::uint64_t output) const;

  // Throws write_failed.
  void record(std::uint64_t output, const Provenance& provenance);

 private:
  struct Entry {
    std::uint64_t generation = 0;  // orders the entries of one output, as the clocks of several machines could not
    Provenance provenance;
  };

  void read_rest(const std::filesystem::path& file, std::size_t fields_in_line);
  void open_own_file();

  mutable std::mutex mutex_;
  std::filesystem::path folder_;
  std::unordered_map<std::uint64_t, Entry> entries_;
  std::map<std::filesystem::path, std::streamoff> bytes_read_;
  std::filesystem::path own_path_;
  FileDescriptor own_file_;
};

}  // namespace voxmill
