#pragma once

// A transcript as the finders of entities read it: all channels by turn, without fillers.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "text/redaction/digit_words.h"
#include "text/redaction/entities.h"
#include "text/redaction/name_hint.h"

namespace voxmill {

struct Mask {
  Entity entity = Entity::name;
  std::string key;  // those of one entity that share it get one number in their tags

  bool operator==(const Mask&) const = default;
};

struct Spoken {
  std::size_t word = 0;       // its place in the transcript
  std::size_t last_word = 0;  // a later one in "B as in boy"
  std::string core;           // in lower case, without marks around it
  std::string stem;           // and without a possessive's ending
  DigitWord digit;
  NameHint hint;
  bool is_number = false;
  bool is_all_capitals = false;
  bool starts_sentence = false;
  bool may_start_turn = false;  // it starts a sentence, or follows a short pause
  bool is_joined = false;       // to the one before it, with no mark, filler or pause
  std::optional<Entity> claim;  // by a finder, whether or not that entity is masked

  std::optional<Mask> mask;
};

inline bool is_in_address(const Spoken& spoken) {
  return spoken.claim == Entity::location_address || spoken.claim == Entity::location_zip;
}

// Removes the first piece of a text, with its separator, and returns it.
std::string_view take_until(std::string_view& text, char separator);

bool is_filler(std::string_view core);

// Words such as "the", "is" and "thanks", which are never part of a name.
bool is_function_word(std::string_view core);

// One of those that do not come between the parts of an address, as "in" and "okay" do.
bool ends_address(std::string_view core);

// Places are signed, and one beyond either end holds an empty word, so that a rule may look around freely.
class Dialogue {
 public:
  // There is a hint for each word, or none at all.
  Dialogue(std::span<const Word> words, std::span<const NameHint> hints, const Redaction& wanted);

  int size() const { return static_cast<int>(spoken_.size()); }
  const Spoken& operator[](int at) const { return at >= 0 && at < size() ? spoken_[at] : beyond_; }
  const Redaction& wanted() const { return wanted_; }

  // Whether the word is one of the list's, which have spaces between them.
  bool is(int at, std::string_view list) const;

  // Where a pattern that starts here ends. It is words with spaces between; "a|b" is either, and "a?" may be absent.
  std::optional<int> match(int at, std::string_view pattern) const;

  // The same for the longest of several.
  std::optional<int> match(int at, std::span<const std::string_view> patterns) const;

  // Whether a capital here shows a name, and not only a sentence's start.
  bool is_proper(int at) const;

  // How many letters the word spells out: 1 for "B", 3 for "B-O-B", and none for an ordinary word.
  int spelled_letters(int at) const;

  // Where the reply starts, after "yes, it's" and the like, if the sentence ends within a few words from here.
  std::optional<int> reply_after(int at) const;

  // A word's first mask stands. Without a key, the words themselves are the key.
  void claim(int first, int end, Entity entity, std::string key = {});

 private:
  const Redaction& wanted_;
  std::vector<Spoken> spoken_;
  Spoken beyond_{.starts_sentence = true};
};

// In the order in which they run.
void find_emails(Dialogue& dialogue);
void find_passwords(Dialogue& dialogue);
void find_streets(Dialogue& dialogue);
void find_identifiers(Dialogue& dialogue);
void find_names(Dialogue& dialogue);
void find_places(Dialogue& dialogue);
void find_postcodes(Dialogue& dialogue);

}  // namespace voxmill
