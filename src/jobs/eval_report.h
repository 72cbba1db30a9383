#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "text/scoring/error_rate.h"
#include "text/scoring/leaks.h"
#include "text/scoring/speaker_errors.h"

namespace voxmill {

// Tells a manifest's rows apart.
struct RowName {
  std::optional<std::string> audio_filepath;
  std::optional<double> offset;
};

struct Score {
  std::size_t rows = 0;
  std::size_t rows_by_character = 0;
  ErrorCounts counts;
  Rate rate;
};

// A side is empty where a word was inserted or deleted.
struct WordPair {
  std::string_view reference;
  std::string_view hypothesis;
};

struct AlignedRow {
  RowName name;
  bool by_character = false;
  std::vector<std::string> reference;
  std::vector<std::string> hypothesis;
  std::vector<Edit> edits;
  ErrorCounts counts;

  // One for each edit.
  std::vector<WordPair> pairs() const {
    std::vector<WordPair> result;
    auto said = reference.begin();
    auto heard = hypothesis.begin();
    for (const Edit edit : edits) {
      WordPair& pair = result.emplace_back();
      if (edit != Edit::insertion) pair.reference = *said++;
      if (edit != Edit::deletion) pair.hypothesis = *heard++;
    }
    return result;
  }
};

template <typename Figure>
struct ByLanguage {
  Figure overall;
  std::map<std::string, Figure> languages;
};

struct Scores : ByLanguage<Score> {
  std::vector<AlignedRow> worst;  // most errors first
};

struct PairedScore {
  Score ours;
  Score theirs;
  Rate difference;  // ours less theirs, in points
};

struct Comparison {
  ByLanguage<PairedScore> scores;  // of the rows that have a reference and a hypothesis
  Scores disagreement;             // of the rows that have only a hypothesis, which stands as their reference
  std::vector<RowName> missing;
  std::size_t unmatched = 0;
  std::size_t unreadable = 0;
};

struct Leak {
  RowName row;
  std::size_t secret = 0;  // its place in the row's list
  std::string kind;
};

struct EvalReport {
  std::optional<std::string> model;  // none if no row was transcribed
  Scores accuracy;
  std::vector<RowName> failed;
  std::size_t unscored = 0;  // rows with nothing to compare with
  std::optional<Comparison> comparison;
  SpeakerErrors speakers;                    // of the rows that have turns
  std::optional<RedactionErrors> redaction;  // of those that list their secrets
  std::vector<Leak> leaks;
};

}  // namespace voxmill
