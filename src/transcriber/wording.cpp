#include "transcriber/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "base/ascii.h"

namespace voxmill {
namespace {

struct Setting {
  std::string_view flag;
  std::string_view name;
  bool has_value;      // in messages
  Reader last_reader;  // those up to this one have it
};

constexpr Setting kSettings[] = {{"-m", "model", true, Reader::openai},
                                 {"--encoding", "encoding", false, Reader::deepgram},
                                 {"--sample-rate", "sample_rate", false, Reader::deepgram},
                                 {"--track", "track", true, Reader::library},
                                 {"--speaker-model", "speaker_model", true, Reader::library},
                                 {"--name-model", "name_model", true, Reader::library},
                                 {"--device", "device", true, Reader::library},
                                 {"--precision", "precision", false, Reader::library},
                                 {"--replicas", "replicas", false, Reader::library},
                                 {"--threads", "threads", false, Reader::library}};

std::string_view take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find_first_of(" ,", 1));
  text.remove_prefix(word.size());
  return word;
}

std::optional<std::string> clause_for(Reader reader, std::string_view clause) {
  // A quoted command is for whoever runs the machine.
  if (clause.find("'voxmill ") != clause.npos)
    return reader == Reader::library ? std::optional(std::string(clause)) : std::nullopt;
  std::string worded;
  while (!clause.empty()) {
    const std::string_view word = take_word(clause);
    const std::string_view flag = without_spaces_around(word);
    const Setting* setting = std::ranges::find(kSettings, flag, &Setting::flag);
    if (setting == std::end(kSettings)) {
      worded += word;
      continue;
    }
    if (reader > setting->last_reader) return std::nullopt;
    const std::string_view value = setting->has_value ? without_spaces_around(take_word(clause)) : "";
    const bool is_quoted = reader == Reader::library && value.find_first_not_of("0123456789") != value.npos;
    worded +=
        fmt::format("{0}{1}={3}{2}{3}", word.starts_with(' ') ? " " : "", setting->name, value, is_quoted ? "\"" : "");
  }
  return worded;
}

}  // namespace

std::string worded_for(Reader reader, std::string_view message) {
  std::string worded;
  while (!message.empty()) {
    const std::string_view clause = message.substr(0, message.find("; "));
    message.remove_prefix(std::min(clause.size() + 2, message.size()));
    const std::optional<std::string> own = clause_for(reader, clause);
    if (worded.empty()) {
      worded = own.value_or(std::string(clause));
    } else if (own) {
      worded += "; " + *own;
    }
  }
  return worded;
}

void word_warnings_for(Reader reader, Transcript& transcript) {
  for (Warning& warning : transcript.warnings) warning.message = worded_for(reader, warning.message);
}

}  // namespace voxmill
