#pragma once

namespace voxmill {

// What a token classifier and its vocabulary say of one word.
struct NameHint {
  enum class Kind { none, person, place, other };

  Kind kind = Kind::none;
  float confidence = 0;
  bool is_common = true;    // it is a usual word in lower case
  bool is_rare = false;     // it is no usual word in any case, as a drug's name is not
  bool is_capital = false;  // it is written with a capital, or is known only with one
  bool is_guessed = false;  // the text has no capitals, and the classifier was given it with one
};

}  // namespace voxmill
