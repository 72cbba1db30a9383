#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "audio/audio_input.h"
#include "base/error.h"
#include "transcriber/options.h"
#include "transcript/json_row.h"
#include "transcript/phrases.h"

namespace voxmill {

// One recording of a job, or something that should have been one.
struct Input {
  AudioInput audio;
  std::string label;        // names it in messages
  std::string heading;      // names it above its text
  std::string output_name;  // before the format's extension; it may still hold ".." or begin with "/"
  RowOrigin origin;
  std::shared_ptr<const Phrases> key_terms;  // its own, or null
  std::optional<double> stated_seconds;      // what a manifest says of its length
  std::string written_duration;              // the same as JSON, valid or not
  std::vector<std::string> empty_columns;    // of its row in a table
  std::uintmax_t file_bytes = 0;
  std::optional<Error> error;  // the cause, if it has failed already
  bool hides_others = false;   // it is a folder or a manifest that could not be listed
};

// With the language and the terms of its row.
inline TranscribeOptions options_for(const Input& input, TranscribeOptions options) {
  options.recognition.language = input.origin.language.value_or(options.recognition.language);
  if (input.key_terms) options.recognition.key_terms.push_back(input.key_terms);
  return options;
}

// `cause`, after the name of its input.
inline Error naming(const Input& input, const Error& cause) {
  return {cause.code(), "{}: {}", input.label, cause.what()};
}

// Returns whether to go on.
using InputVisitor = std::function<bool(Input)>;

inline constexpr std::size_t kMaxUrlBytes = 16384;

// Only its audio has the whole address. It has an error if that cannot be fetched.
Input url_input(const std::string& url);

// The input for the file at `path`, which the user wrote as `given`. It has an error if there is no such file.
Input file_input(const std::filesystem::path& path, const std::string& given);

// Stands for a folder, a manifest or a file that cannot be used.
Input failed_input(const std::filesystem::path& path, Error cause);

}  // namespace voxmill
