#include "text/rules/dictation.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <unordered_set>
#include <utility>

#include "text/rules/spoken_commands.h"
#include "text/rules/word_list.h"
#include "text/rules/word_parts.h"
#include "text/unicode.h"
#include "transcript/segments.h"

namespace voxmill {
namespace {

bool has_digit(std::string_view text) { return text.find_first_of("0123456789") != std::string_view::npos; }

bool starts_with_capital(const Word& word) { return has_capital(decode_utf8(parts_of(word.text).core).substr(0, 1)); }

// A capital further on, as in "pH" or "MRI", shows a spelling that must stay.
void set_initial(Word& word, char32_t (&to_case)(char32_t)) {
  const auto [opening, core, closing] = parts_of(word.text);
  std::u32string letters = decode_utf8(core);
  if (letters.empty() || has_capital(std::u32string_view(letters).substr(1))) return;
  letters[0] = to_case(letters[0]);
  word.text = std::string(opening) + encode_utf8(letters) + std::string(closing);
}

// As "p.m." and "etc." do.
bool owns_its_dot(const Word& word) {
  static const WordList kShortened("etc vs dr mr mrs prof jr sr inc ltd");
  const std::string core = plain_core(word);
  const bool is_dotted = core.size() >= 3 && core[core.size() - 2] == '.' && core.back() >= 'a' && core.back() <= 'z';
  return parts_of(word.text).closing.starts_with('.') && (is_dotted || kShortened.has(core));
}

// Quotes and brackets stay, since their other halves do.
void drop_model_marks(Word& word, std::u32string_view dropped) {
  const std::string_view closing = parts_of(word.text).closing;
  if (closing.size() == word.text.size()) return;
  const std::size_t kept = word.text.size() - closing.size() + (owns_its_dot(word) ? 1 : 0);
  std::u32string marks = decode_utf8(std::string_view(word.text).substr(kept));
  std::erase_if(marks, [&](char32_t mark) { return dropped.find(mark) != std::u32string::npos; });
  word.text = word.text.substr(0, kept) + encode_utf8(marks);
}

// Tells a capital that belongs to a word from one that it has only as the first of a sentence.
class ProperNames {
 public:
  explicit ProperNames(std::span<const Word> words) : words_(words) {
    for (std::size_t at = 1; at < words.size(); ++at) {
      if (!ends_sentence(words[at - 1].text) && starts_with_capital(words[at])) seen_.insert(plain_core(words[at]));
    }
  }

  bool has(std::size_t at, bool follows_name) const {
    static const WordList kAlways(
        "i i'm i'll i've i'd dr mr mrs ms prof monday tuesday wednesday thursday friday saturday sunday january "
        "february march april june july august september october november december");
    static const WordList kCommon(
        "a an the and but or with in on at to for from by of as if no he she it we they he's she's it's that's there's "
        "what's let's who which when while because then also call see take start stop continue");
    const std::string core = plain_core(words_[at]);
    if (kCommon.has(core)) return false;
    const bool is_letter = core.size() == 1 || (core.size() > 1 && core[1] == '-');
    return follows_name || words_[at].is_verbatim || has_digit(core) || is_letter || kAlways.has(core) ||
           seen_.contains(core) || core.ends_with("'s") || has_surname(at);
  }

  // Whether the word is a name that another may follow, as in "Jones, Patel" and "Boston, Massachusetts".
  bool may_start_list(std::size_t at) const {
    const std::u32string letters = decode_utf8(parts_of(words_[at].text).core);
    const bool is_plain_word =
        letters.size() > 2 && !has_capital(letters.substr(1)) && std::ranges::none_of(letters, is_decimal_digit);
    return is_plain_word && starts_with_capital(words_[at]) && seen_.contains(plain_core(words_[at]));
  }

 private:
  bool has_surname(std::size_t at) const {
    if (at + 1 == words_.size() || !parts_of(words_[at].text).closing.empty()) return false;
    const std::u32string next = decode_utf8(parts_of(words_[at + 1].text).core);
    return next.size() > 2 && starts_with_capital(words_[at + 1]) && !has_capital(next.substr(1)) &&
           !words_[at + 1].is_verbatim;
  }

  std::span<const Word> words_;
  std::unordered_set<std::string> seen_;  // with a capital inside a sentence
};

// Takes words and commands in the order in which they were said.
class Typist {
 public:
  void type(Word word, bool has_stray_capital, const SpokenCommand* next) {
    if (std::exchange(wants_capital_, false)) {
      set_initial(word, to_capital);
    } else if (has_stray_capital) {
      set_initial(word, to_small);
    }
    // Before a line break, the model's full stop may be how it wrote a spoken "period".
    if (next != nullptr) drop_model_marks(word, next->kind == SpokenCommand::Kind::line ? U",;…—" : U".,;:!?…—");
    add(std::move(word));
  }

  void obey(const SpokenCommand& command, std::span<const Word> said, bool splits_number) {
    using enum SpokenCommand::Kind;
    const bool starts_line = typed_.empty() || line_breaks_ > 0;
    if (command.kind == line) {
      line_breaks_ = std::min(2, line_breaks_ + static_cast<int>(command.mark.size()));
      wants_capital_ = true;
      is_joining_ = false;
    } else if (command.kind == opening) {
      opening_ += command.mark;
    } else if (typed_.empty() || (command.kind == joint && starts_line) ||
               (command.kind == dash && (starts_line || !splits_number))) {
      add(merged(said, std::string(command.mark)));
    } else {
      std::string& text = typed_.back().text;
      if (command.mark != "." || !text.ends_with('.')) text += command.mark;
      is_joining_ = command.kind == joint || command.kind == dash;
      if (command.kind != closing && !starts_line) wants_capital_ = command.kind == stop;
    }
  }

  std::vector<Word> finish() && { return std::move(typed_); }

 private:
  void add(Word word) {
    word.text.insert(0, std::exchange(opening_, {}));
    if (std::exchange(is_joining_, false)) {
      Word& joined = typed_.back();
      joined.text += word.text;
      joined.end = std::max(joined.end, word.end);
      joined.confidence = std::min(joined.confidence, word.confidence);
      return;
    }
    const int line_breaks = std::exchange(line_breaks_, 0);
    if (!typed_.empty()) word.line_breaks = std::max(word.line_breaks, line_breaks);
    typed_.push_back(std::move(word));
  }

  std::vector<Word> typed_;

  // What the commands so far ask of the next word.
  std::string opening_;
  int line_breaks_ = 0;
  bool wants_capital_ = true;
  bool is_joining_ = false;
};

bool is_between_digits(std::span<const Word> words, const SpokenCommand& command) {
  return command.first > 0 && command.end < words.size() && has_digit(words[command.first - 1].text) &&
         has_digit(words[command.end].text);
}

}  // namespace

std::vector<Word> with_dictation(std::span<const Word> words, std::vector<Warning>* warnings) {
  std::vector<SpokenCommand> commands = spoken_commands_in(words);
  for (const SpokenCommand& command : commands) {
    if (!command.is_doubtful || warnings == nullptr) continue;
    const Word& word = words[command.first];
    warnings->push_back({"ambiguous_command",
                         fmt::format("'{}' may be a word or a command, and stays a word", plain_core(word)), word.start,
                         word.end, word.channel});
  }
  std::erase_if(commands, [](const SpokenCommand& command) { return command.is_doubtful; });
  if (commands.empty()) return {words.begin(), words.end()};
  const ProperNames names(words);
  Typist typist;
  std::size_t at = 0;
  bool follows_name = false;
  const auto type_up_to = [&](const SpokenCommand* next) {
    const std::size_t end = next != nullptr ? next->first : words.size();
    for (const std::size_t first = at; at < end; ++at) {
      const bool follows_dropped_stop = at == first && at > 0 && ends_sentence(words[at - 1].text);
      const bool has_stray_capital = follows_dropped_stop && !names.has(at, follows_name);
      typist.type(words[at], has_stray_capital, at + 1 == end ? next : nullptr);
      follows_name = names.may_start_list(at) || (follows_name && follows_dropped_stop && !has_stray_capital);
    }
  };
  for (const SpokenCommand& command : commands) {
    type_up_to(&command);
    typist.obey(command, words.subspan(at, command.end - at), is_between_digits(words, command));
    follows_name = follows_name && command.mark == ",";
    at = command.end;
  }
  type_up_to(nullptr);
  return std::move(typist).finish();
}

}  // namespace voxmill
