// Scores --numerals on a folder of .txt files, one for each class, whose lines are SPOKEN~WRITTEN.

#include <fmt/format.h>

#include <cstdio>
#include <exception>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "text/rules/numerals.h"

namespace {

struct Score {
  int cases = 0;
  int exact = 0;
  int same_digits = 0;
};

std::string rewritten(const std::string& spoken) {
  std::vector<voxmill::Word> words;
  std::istringstream stream(spoken);
  for (std::string word; stream >> word;) words.push_back({word});
  std::string text;
  for (const voxmill::Word& word : voxmill::with_numerals(words))
    text.append(text.empty() ? "" : " ").append(word.text);
  return text;
}

// Without leading zeros, since 0.5 and .5, or 2:30 and 02:30, differ only in style.
std::string digits_alone(std::string text) {
  std::erase_if(text, [](char character) { return character < '0' || character > '9'; });
  while (text.size() > 1 && text[0] == '0') text.erase(0, 1);
  return text;
}

Score score_file(const std::filesystem::path& path) {
  Score score;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    const std::size_t tilde = line.find('~');
    if (tilde == line.npos) continue;
    const std::string result = rewritten(line.substr(0, tilde));
    const std::string expected = line.substr(tilde + 1);
    const bool has_same_digits = digits_alone(result) == digits_alone(expected);
    ++score.cases;
    score.exact += result == expected ? 1 : 0;
    score.same_digits += has_same_digits ? 1 : 0;
    if (!has_same_digits) fmt::print(stderr, "{} gave {}\n", line, result);
  }
  return score;
}

void print_row(const std::string& name, const Score& score) {
  fmt::print("{:24}{:8}{:8}{:8}\n", name, score.cases, score.exact, score.same_digits);
}

void score_folder(const std::filesystem::path& folder) {
  std::set<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() == ".txt") files.insert(entry.path());
  }
  fmt::print("{:24}{:>8}{:>8}{:>8}\n", "class", "cases", "exact", "digits");
  Score all;
  for (const std::filesystem::path& path : files) {
    const Score score = score_file(path);
    print_row(path.stem().string(), score);
    all = {all.cases + score.cases, all.exact + score.exact, all.same_digits + score.same_digits};
  }
  print_row("all", all);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::fputs("Usage: score_numerals FOLDER\n", stderr);
    return 2;
  }
  score_folder(argv[1]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
