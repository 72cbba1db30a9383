#pragma once

// The numbers and dates of a dialogue, and what their own words say of them.

#include <string>
#include <vector>

#include "text/redaction/dialogue.h"

namespace voxmill {

struct Mention {
  int first = 0;
  int end = 0;
  std::string digits;
  int month = 0;  // from 1, if one is named
  bool has_ordinal = false;
  bool has_scale = false;       // "hundred" or "thousand", or a comma between thousands
  bool is_read_singly = false;  // as in "four one one"
  bool has_unit = false;        // a dose, an amount, a time or a count, by the word after it
  bool has_sign = false;        // the same by how it is written, as in $5, 4:15 or 2.5
  bool has_letters = false;     // as in B12
  bool is_range = false;        // "four to five", unless it is 425
  bool is_bare = false;         // no further words of its phrase follow

  int size() const { return static_cast<int>(digits.size()); }
  bool is_date() const { return month > 0 || has_ordinal; }
  bool may_be_time() const {
    return size() >= 3 && size() <= 4 && !is_read_singly && digits[size() - 2] < '6' &&
           (size() == 3 || digits < "1300");
  }
  bool is_year() const {
    return size() == 4 && !is_read_singly && (digits.starts_with("19") || digits.starts_with("20"));
  }
};

bool is_month_name(std::string_view core);
bool is_ordinal_word(std::string_view core);

// In order, and without words that are claimed already.
std::vector<Mention> mentions_in(const Dialogue& dialogue);

}  // namespace voxmill
