#include "transcriber/warnings.h"

#include <fmt/format.h>
#include <algorithm>

#include "models/languages.h"
#include "text/rules/foreign_words.h"
#include "transcript/segments.h"

namespace voxmill {

void warn_of_other_languages(const RecognitionOptions& options, Transcript& transcript) {
  if (language_code(options.language) != "en") return;
  bool was_foreign = false;
  for (const Segment& sentence : segments_of(transcript.words)) {
    const bool is_foreign =
        !seems_english(sentence.words) || sentence.text.starts_with("¿") || sentence.text.starts_with("¡");
    if (is_foreign && was_foreign && transcript.warnings.back().channel == sentence.channel) {
      transcript.warnings.back().end = sentence.end;
    } else if (is_foreign) {
      transcript.warnings.push_back({"other_language",
                                     "the words are not English, so another language was spoken or the model misheard",
                                     sentence.start, sentence.end, sentence.channel});
    }
    was_foreign = is_foreign;
  }
}

void warn_of_one_channel(Transcript& transcript) {
  if (transcript.channels > 1 || transcript.words.empty()) return;
  transcript.warnings.push_back(
      {"one_channel", "it has one channel, so its sides have no names; ask for speakers to tell them apart"});
}

void place_warnings(Transcript& transcript) {
  const auto is_placed = [](const Warning& warning) { return warning.channel && warning.start && warning.end; };
  std::ranges::stable_sort(transcript.warnings, {},
                           [&](const Warning& warning) { return is_placed(warning) ? warning.start : std::nullopt; });
  for (Warning& warning : transcript.warnings) {
    if (is_placed(warning)) {
      const std::string where = transcript.channels > 1 ? fmt::format(" in channel {}", *warning.channel) : "";
      warning.message =
          fmt::format("from {:.1f} to {:.1f} s{}, {}", *warning.start, *warning.end, where, warning.message);
    }
    if (transcript.channels == 1) warning.channel = 0;
  }
}

}  // namespace voxmill
