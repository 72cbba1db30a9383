#pragma once

#include <sstream>
#include <string>
#include <vector>

#include "transcript/transcript.h"

namespace voxmill::test {

// Half a second each. "~" is a pause of ten seconds, "|" changes the channel, and "^" starts a key term's word.
inline std::vector<Word> spoken(const std::string& script) {
  std::vector<Word> words;
  std::istringstream stream(script);
  double time = 0;
  int channel = 0;
  for (std::string text; stream >> text;) {
    if (text == "~") {
      time += 10;
    } else if (text == "|") {
      channel = 1 - channel;
    } else {
      const bool is_verbatim = text.starts_with('^');
      words.push_back({text.substr(is_verbatim ? 1 : 0), time, time + 0.5, 1, channel});
      words.back().is_verbatim = is_verbatim;
      time += 0.5;
    }
  }
  return words;
}

struct Rewriting {
  const char* heard;
  const char* written;
};

}  // namespace voxmill::test
