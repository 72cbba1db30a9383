#pragma once

// Numbers as a model writes them, in digits or in English words. Their times say less than other words' do.

#include <span>
#include <vector>

#include "speech/chunk.h"
#include "transcript/transcript.h"

namespace voxmill {

int digits_in(const Word& word);

// A telephone number is one word, and is read in groups.
inline bool is_figure(const Word& word) { return digits_in(word) >= 3; }

// One that could be two, such as 25. A figure of over four digits is a string, which a pause does not end.
bool is_quantity(const Word& word);

bool is_number(const Word& word);

// The same word, or what may be one number in two spellings.
bool is_same_speech(const Word& first, const Word& second);

// Each word that goes on from a number and is as likely as not, like a "hundred" in the pause of "four, seven".
// A span holds the word and its two neighbours.
std::vector<TimeSpan> unsure_number_words(std::span<const Word> words);

// Leaves out each such word where a second hearing has its two neighbours with nothing between.
void drop_unconfirmed_number_words(std::vector<Word>& words, std::span<const Word> again);

// "$134" is written sooner than it is said, and the rest of its sound must not pass for skipped speech.
void allow_time_for_figures(std::span<Word> words, double seconds);

}  // namespace voxmill
