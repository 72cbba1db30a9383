#pragma once

// Finding a listed phrase among words, and writing another in its place.

#include <optional>

#include "transcript/phrases.h"
#include "transcript/transcript.h"

namespace voxmill {

enum class Capitals { fold, keep };  // those beyond ASCII

// What a phrase is looked up by: its letters, with one space for each run of spaces and punctuation between them.
std::string key_of(std::string_view text, Capitals capitals = Capitals::fold);

struct PhraseMatch {
  const Phrases::Entry* entry = nullptr;
  std::size_t words = 0;
  std::string_view ending;  // of the last word: "'s" or nothing
};

// Whether a text may leave out a space that the phrase has.
enum class Spaces { exact, optional };

// The longest phrase that whole words at the start of `words` make. It crosses no mark that the phrase lacks.
std::optional<PhraseMatch> match_phrase(const PhraseLists& lists, std::span<const Word> words, Spaces spaces);

// Appends the entry's text in place of the matched words, over their time and within their punctuation. A text in
// small letters keeps the capital of a sentence's start.
void append_phrase(const PhraseMatch& match, std::span<const Word> words, std::vector<Word>& result);

}  // namespace voxmill
