#include "jobs/input_list.h"

#include "hub/url.h"
#include "jobs/file_input.h"
#include "jobs/folder.h"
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
  // NeMo's own manifests often end in .json.
  const std::string extension = lower_case_extension(input.output_name);
  if (!input.error && (extension == ".json" || extension == ".ndjson" || extension == ".jsonl")) {
    input.error = Error(ErrorCode::not_audio, "not audio; a manifest must be a local file with the extension .jsonl");
  }
  return input;
}

}  // namespace

std::size_t visit_inputs(const std::vector<std::string>& arguments,
                         const std::optional<std::filesystem::path>& output_folder, const InputVisitor& visit) {
  bool going = true;
  const InputVisitor forward = [&](Input input) { return going = visit(std::move(input)); };
  std::size_t skipped = 0;
  for (const std::string& argument : arguments) {
    std::error_code ignored;
    if (argument == kStandardInputArgument) {
      forward(standard_input());
    } else if (std::filesystem::is_directory(argument, ignored)) {
      skipped += visit_folder(argument, output_folder, forward);
    } else if (is_manifest_name(argument) && !is_url(argument)) {
      visit_manifest(argument, forward);
    } else {
      forward(lone_file(argument));
    }
    if (!going) break;
  }
  return skipped;
}

}  // namespace voxmill
