#pragma once

#include <string_view>
#include <vector>

#include "transcript/phrases.h"

namespace voxmill {

// The key terms that one path of a search may be in the middle of. It reads text, so any split into tokens will do.
class TermTrail {
 public:
  TermTrail() = default;
  explicit TermTrail(const PhraseLists& terms);

  // A token's text. If it is forced, which is not the model's choice, the path owes a term that the token is part of.
  // Returns false if what it owes can no longer be spelled.
  bool read(const PhraseLists& terms, std::string_view text, bool is_forced, int step);

  // The same for the end of the text.
  bool read_end();

  // The letters of the owed term that ended in the last read, or zero.
  int letters_paid() const { return letters_paid_; }

  // Those that no token was forced for.
  bool has_own_terms_of(const TermTrail& other) const;

  bool owes_term() const;
  int letters_of_owed_term() const;  // so far
  bool is_in_term_since(int step) const;

 private:
  struct Open {
    Phrases::Prefix prefix;
    int letters = 0;
    int first_step = 0;
    bool is_owed = false;
  };

  void pass_word_border(const PhraseLists& terms, bool is_space);
  void read_letter(char byte, int step);

  std::vector<Open> open_;
  std::vector<const Phrases::Entry*> own_terms_;  // sorted
  int letters_paid_ = 0;
  char last_lead_ = ' ';  // the first byte of the last character
};

}  // namespace voxmill
