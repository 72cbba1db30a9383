#include "jobs/warning_list.h"

#include <algorithm>
#include <fstream>
#include <string>
#include <utility>
#include <vector>

#include "base/ascii.h"
#include "base/atomic_file.h"
#include "hub/file_hash.h"
#include "jobs/failure_list.h"
#include "jobs/paths.h"

namespace voxmill {

WarningList::WarningList(std::filesystem::path path, const std::filesystem::path& state_folder)
    : path_(std::move(path)), records_(state_folder / "warnings-v1") {}

std::filesystem::path WarningList::record_of(const Input& input) const {
  return records_ / fmt::format("{:016x}.json", short_hash(confine(input.output_name).native()));
}

void WarningList::add(const Input& input, const Transcript& transcript) const {
  if (std::error_code ignored; std::filesystem::is_symlink(records_, ignored)) {
    throw Error(ErrorCode::write_failed, "{} is a link, where voxmill keeps its own records; remove it",
                records_.native());
  }
  // A row's other keys may hold a transcript, which a later run with redaction would not find here.
  RowOrigin row = row_to_repeat(input);
  std::erase_if(row.other_keys,
                [](const auto& key) { return !is_among(key.first, "id offset duration language keyterms"); });
  AtomicFile record(record_of(input));
  record.write(manifest_row(row, transcript.warnings) + '\n');
  record.commit();
}

void WarningList::remove(const Input& input) const {
  std::error_code ignored;
  std::filesystem::remove(record_of(input), ignored);
}

std::vector<std::string> WarningList::rows() const {
  std::vector<std::string> rows;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(records_, error), end; !error && entry != end;
       entry.increment(error)) {
    std::string row;
    if (entry->path().extension() == ".json" && std::getline(std::ifstream(entry->path()), row)) rows.push_back(row);
  }
  std::ranges::sort(rows);
  return rows;
}

bool WarningList::save() const {
  // A run that ends beside this one may add a record meanwhile, and the older list must not stand.
  constexpr int kMostTries = 3;
  std::vector<std::string> saved = rows();
  for (int tries = 0; tries < kMostTries; ++tries) {
    if (std::error_code ignored; saved.empty()) {
      std::filesystem::remove(path_, ignored);
    } else {
      AtomicFile list(path_);
      for (const std::string& row : saved) list.write(row + '\n');
      list.commit();
    }
    const std::vector<std::string> written = std::exchange(saved, rows());
    if (written == saved) break;
  }
  return !saved.empty();
}

}  // namespace voxmill
