#include "transcriber/other_languages.h"

#include "models/languages.h"
#include "text/rules/english_check.h"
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

}  // namespace voxmill
