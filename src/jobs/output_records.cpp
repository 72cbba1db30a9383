#include "jobs/output_records.h"

#include <chrono>

#include "base/error.h"
#include "jobs/interrupts.h"

#include "hub/file_hash.h"

namespace voxmill {

OutputRecords::OutputRecords(OutputFolder& folder, bool redacts)
    : folder_(folder), redacts_(redacts), journal_(folder.reserve(kStateFolder)) {
  folder.reserve(kReplacedFolder);
}

bool OutputRecords::exists(const std::string& name) const {
  std::error_code error;
  return std::filesystem::file_size(folder_.path_of(name), error) > 0 && !error;
}

std::optional<Provenance> OutputRecords::known(const std::string& name) const {
  return journal_.find(short_hash(name));
}

std::optional<Provenance> OutputRecords::provenance_of(const std::string& name) {
  constexpr std::chrono::seconds kClockSlack{5};
  if (std::optional<Provenance> found = known(name)) return found;
  std::error_code error;
  const auto written = std::filesystem::last_write_time(folder_.path_of(name), error);
  if (error || written < journal_read_ - kClockSlack) return std::nullopt;
  journal_read_ = std::filesystem::file_time_type::clock::now();
  refresh();
  return known(name);
}

void OutputRecords::record(const std::string& name, const Provenance& provenance) {
  journal_.record(short_hash(name), provenance);
}

void OutputRecords::write(const std::string& name, const OutputFolder::Writer& writer, const Provenance& made,
                          const std::filesystem::path& recording) {
  const DeferredInterrupts deferred;
  const bool replaces = exists(name);
  // Our lines must come after those of any other run that has replaced it.
  if (replaces) refresh();
  std::error_code ignored;
  const bool gives_way = !redacts_ && !replaces &&
                         !std::filesystem::exists(std::filesystem::symlink_status(folder_.path_of(name), ignored));
  record(name, replaces ? Provenance{} : made);
  folder_.write(name, writer, recording, gives_way ? AtomicFile::Rival::keep : AtomicFile::Rival::replace);
  if (replaces) record(name, made);
}

void OutputRecords::keep_copy(const std::string& name) const {
  for (int number = 1;; ++number) {
    const std::string copy = fmt::format("{}/{}/{}", kReplacedFolder, number, name);
    if (!exists(copy)) return folder_.write(copy, folder_.read(name), folder_.path_of(name));
  }
}

}  // namespace voxmill
