#pragma once

// What a single word can be to a run of digits, before its neighbours are known.

#include <string>

#include "transcript/transcript.h"

namespace voxmill {

struct DigitWord {
  enum class Role {
    number,        // or any word that holds one: "forty-one", "AB123"
    oh,            // a zero beside digits
    soundalike,    // "for", "to"
    repeat,        // "double", whose digits are those that it adds
    suffix,        // "third" or "sixes", which count only after a number
    interjection,  // "okay", "uh"
    link,          // "and", "dash"
    other,
  };

  std::string core;
  Role role = Role::other;
  int digits = 0;
  bool starts_with_unit = false;  // one to nine, which adds no digit after "forty"
  bool ends_with_ten = false;
  bool ends_with_scale = false;
};

DigitWord digit_word_of(const Word& word);

}  // namespace voxmill
