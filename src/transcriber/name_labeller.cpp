#include "transcriber/name_labeller.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "base/ascii.h"
#include "text/redaction/dialogue.h"
#include "text/rules/word_parts.h"
#include "text/unicode.h"
#include "transcript/segments.h"

namespace voxmill {
namespace {

// The classifier learnt from single sentences. A few together give it the question with its answer.
constexpr std::size_t kPassageWords = 24;
constexpr std::size_t kMostPassageWords = 64;

std::vector<NameHint::Kind> kinds_of(const TokenClassifier& classifier) {
  using enum NameHint::Kind;
  std::vector<NameHint::Kind> kinds;
  for (const std::string& label : classifier.labels()) {
    const std::string name = ascii_lower_case(label.substr(label.find('-') == 1 ? 2 : 0));
    kinds.push_back(is_among(name, "per person name patient staff firstname lastname givenname surname") ? person
                    : is_among(name, "loc location gpe city street address")                             ? place
                    : name == "o"                                                                        ? none
                                                                                                         : other);
  }
  if (std::ranges::count(kinds, person) == 0)
    throw Error(ErrorCode::bad_model, "it has no label for people, such as B-PER");
  return kinds;
}

// The tokens of a cased vocabulary are in the order of their frequency, which says how a word is mostly written.
class Casing {
 public:
  explicit Casing(const TokenClassifier& classifier) : classifier_(classifier) {}

  NameHint hint_for(const Word& word, bool has_capitals) const {
    std::string lower = plain_core(word);
    lower.resize(std::min(lower.size(), lower.find_first_of("'-")));
    if (lower.empty() || is_function_word(lower)) return {.is_capital = has_capital(decode_utf8(word.text))};
    const auto [small, small_pieces] = first_token(lower);
    const auto [capital, capital_pieces] = first_token(capitalized(lower));
    const bool is_mostly_capital = capital_pieces < small_pieces || (capital_pieces == 1 && capital < small);
    const bool is_known_name = capital_pieces == 1 && small_pieces > 1;
    return {.is_common = small_pieces == 1,
            .is_rare = small_pieces > 1 && capital_pieces > 1,
            .is_capital = is_known_name || has_capital(decode_utf8(word.text)),
            .is_guessed = !has_capitals && !is_known_name && (is_mostly_capital || small_pieces > 1)};
  }

 private:
  std::pair<int, std::size_t> first_token(const std::string& word) const {
    const TextChunk tokens = classifier_.chunks_of(word).front();
    return {tokens[1].id, tokens.size() - 2};
  }

  const TokenClassifier& classifier_;
};

struct Passage {
  std::string text;
  std::vector<std::pair<std::size_t, std::size_t>> starts;  // of each word's core in the text, and its place
};

Passage passage_of(std::span<const Word> words, std::size_t first, std::span<NameHint> hints, const Casing& casing) {
  const bool has_capitals =
      std::ranges::any_of(words, [](const Word& word) { return has_capital(decode_utf8(word.text)); });
  Passage passage;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const WordParts parts = parts_of(words[at].text);
    if (parts.core.empty() || is_filler(plain_core(words[at]))) continue;
    const NameHint& hint = hints[first + at] = casing.hint_for(words[at], has_capitals);
    passage.starts.emplace_back(passage.text.size(), first + at);
    passage.text += hint.is_capital || hint.is_guessed ? capitalized(parts.core) : std::string(parts.core);
    passage.text.append(parts.closing) += ' ';
  }
  return passage;
}

std::size_t passage_end(std::span<const Word> words, std::size_t first) {
  std::size_t end = first + 1;
  for (; end < words.size() && end - first < kMostPassageWords; ++end) {
    const bool is_break = ends_sentence(words[end - 1].text) || words[end].start - words[end - 1].end > 0.5;
    if (is_break && end - first >= kPassageWords) break;
  }
  return end;
}

// The passages of one transcript, which end on any thread.
struct Labelling {
  void take(const Passage& passage, const TextLabeller::Labels& labels, std::span<const NameHint::Kind> kinds) {
    std::unique_lock lock(mutex);
    if (const auto* tokens = std::get_if<std::vector<TextToken>>(&labels)) {
      for (const TextToken& token : *tokens) {
        // A word takes its first token's label.
        const auto word = std::ranges::lower_bound(passage.starts, std::pair(token.begin, std::size_t{0}));
        if (token.begin == token.end || word == passage.starts.end() || word->first != token.begin) continue;
        hints[word->second].kind = kinds[token.label];
        hints[word->second].confidence = token.confidence;
      }
    } else {
      error = std::get<Error>(labels);
    }
    if (--unfinished > 0) return;
    lock.unlock();
    error ? on_done(*error) : on_done(std::move(hints));
  }

  std::mutex mutex;
  std::vector<NameHint> hints;
  std::size_t unfinished = 0;
  std::optional<Error> error;
  std::function<void(NameLabeller::Hints)> on_done;
};

}  // namespace

NameLabeller::NameLabeller(const LoadedModel& model, std::shared_ptr<ReplicaPool> pool)
    : name_(model.identity.versioned_name()),
      classifier_(model.network->as<TokenClassifier>()),
      kinds_(kinds_of(classifier_)),
      labeller_(pool ? std::move(pool) : ReplicaPool::of_all_cores(), model) {}

void NameLabeller::label(std::span<const Word> words, std::function<void(Hints)> on_done) {
  if (words.empty()) return on_done({});
  const auto labelling = std::make_shared<Labelling>();
  labelling->hints.resize(words.size());
  labelling->on_done = std::move(on_done);
  std::vector<Passage> passages;
  for (std::size_t first = 0, end = 0; first < words.size(); first = end) {
    end = passage_end(words, first);
    passages.push_back(passage_of(words.subspan(first, end - first), first, labelling->hints, Casing(classifier_)));
  }
  labelling->unfinished = passages.size();
  for (Passage& passage : passages) {
    const std::string text = std::exchange(passage.text, {});
    labeller_.label(text, [this, labelling, own = std::move(passage)](const TextLabeller::Labels& labels) {
      labelling->take(own, labels, kinds_);
    });
  }
}

}  // namespace voxmill
