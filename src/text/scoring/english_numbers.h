#pragma once

// Its grammar is apart from that of the numerals rule, so that a fault there cannot hide in the score.

#include <string>
#include <vector>

namespace voxmill {

// Writes spoken numbers in digits, and "$ 5" as "5 dollars". 1 is written "one", which is seldom meant as a number.
std::vector<std::string> with_numbers_in_digits(const std::vector<std::string>& words);

// Makes a word of each digit of a whole number. Speech does not say whether "nineteen eighty four" is 1984 or 19 84,
// and one wrong digit is then one error in any spelling.
std::vector<std::string> with_digits_apart(const std::vector<std::string>& words);

}  // namespace voxmill
