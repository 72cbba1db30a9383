#include "jobs/input_list.h"

#include "base/ascii.h"
#include "hub/file_hash.h"
#include "hub/url.h"
#include "jobs/folder.h"
#include "jobs/input.h"
#include "jobs/manifest.h"
#include "jobs/paths.h"

namespace voxmill {
namespace {

Input standard_input() {
  return {.label = "standard input",
          .heading = "stdin",
          .output_name = "stdin",
          .origin = {.audio_filepath = std::string(kStandardInputArgument)}};
}

Input lone_file(const std::string& argument) {
  Input input = is_url(argument) ? url_input(argument) : file_input(argument, argument);
  input.output_name = std::filesystem::path(input.output_name).filename();
  if (!input.error && is_url(argument) &&
      is_among(lower_case_extension(input.output_name), ".jsonl .ndjson .json .csv .tsv")) {
    input.error = Error(ErrorCode::not_audio, "a manifest must be a local file; download it");
  }
  return input;
}

}  // namespace

SkippedFiles visit_inputs(const std::vector<std::string>& arguments, const FolderSearch& search,
                          const InputVisitor& visit) {
  bool going = true;
  const InputVisitor forward = [&](Input input) { return going = visit(std::move(input)); };
  SkippedFiles skipped;
  for (const std::string& argument : arguments) {
    std::error_code ignored;
    if (argument == kStandardInputArgument) {
      forward(standard_input());
    } else if (std::filesystem::is_directory(argument, ignored)) {
      visit_folder(argument, search, forward, skipped);
    } else if (is_manifest_name(argument) && !is_url(argument)) {
      visit_manifest(argument, forward);
    } else {
      forward(lone_file(argument));
    }
    if (!going) break;
  }
  return skipped;
}

bool Shard::holds(const Input& input) const {
  if (count == 1 || input.hides_others) return true;
  return static_cast<int>(short_hash(confine(input.output_name).native()) % count) == index;
}

}  // namespace voxmill
