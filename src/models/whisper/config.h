#pragma once

#include <filesystem>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "models/log_mel.h"

namespace voxmill::whisper {

// Every window is 30 s: 3000 mel frames, and an encoder row for each two.
inline constexpr int kWindowFrames = 3000;
inline constexpr int kWindowRows = 1500;
inline constexpr double kRowSeconds = 0.02;

struct Stack {
  int layers = 0;
  int heads = 0;
  int feed_forward_size = 0;
};

// Every token below `end` is text.
struct SpecialTokens {
  int end = 0;
  int start = 0;
  int translate = 0;
  int transcribe = 0;
  int previous = 0;
  int no_speech = 0;
  int no_timestamps = 0;
  std::map<std::string, int> languages;  // by code; none if the model has only English
};

struct Config {
  MelConfig mel;
  int size = 0;
  Stack encoder, decoder;
  int vocabulary_size = 0;
  int positions = 0;  // the most tokens in the decoder, the prompt included
  bool has_own_output_matrix = false;

  std::string pieces;  // as Vocabulary takes them
  SpecialTokens tokens;
  std::vector<int> suppressed, suppressed_first;
  std::map<int, std::vector<int>> alignment_heads;  // by layer
  std::string fixed_language;                       // if not empty, it is assumed and never detected
  bool always_translates = false;

  int most_prompt_tokens() const { return positions / 2 - 1; }
};

// See the catalog's Family.
nlohmann::json describe(const std::filesystem::path& folder);
Config read_config(const nlohmann::json& description);

}  // namespace voxmill::whisper
