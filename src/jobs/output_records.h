#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "jobs/journal.h"
#include "jobs/output_folder.h"

namespace voxmill {

// The outputs of a folder with what its journal says of them. Names are those that OutputFolder::claim gives.
class OutputRecords {
 public:
  static constexpr const char* kStateFolder = ".voxmill";
  static constexpr const char* kReplacedFolder = "voxmill-replaced";

  // Of two runs that make one new file at once, one that does not redact gives way.
  OutputRecords(OutputFolder& folder, bool redacts);

  // A file that was emptied holds nobody's work, and counts as none.
  bool exists(const std::string& name) const;

  // As of the last reading of the journal, and so with no look at the disk.
  std::optional<Provenance> known(const std::string& name) const;

  // Also for a file that a run beside this one has just written. Only one thread may call it.
  std::optional<Provenance> provenance_of(const std::string& name);

  // Reads what other runs have recorded since.
  void refresh() { journal_.refresh(); }

  void record(const std::string& name, const Provenance& provenance);

  // A kill between any two steps leaves the output either finished or seen to be unfinished.
  void write(const std::string& name, const OutputFolder::Writer& writer, const Provenance& made,
             const std::filesystem::path& recording);

  // Copies it into kReplacedFolder, under a name that no earlier copy has.
  void keep_copy(const std::string& name) const;

 private:
  OutputFolder& folder_;
  bool redacts_;
  std::filesystem::file_time_type journal_read_ = std::filesystem::file_time_type::clock::now();
  Journal journal_;
};

}  // namespace voxmill
