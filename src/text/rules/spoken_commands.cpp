#include "text/rules/spoken_commands.h"

#include <algorithm>
#include <optional>
#include <string>

#include "text/rules/numbers/lexicon.h"
#include "text/rules/word_list.h"
#include "text/rules/word_parts.h"
#include "transcript/segments.h"

namespace voxmill {
namespace {

// Names are written without spaces or hyphens, since the models put those where they like.
std::optional<SpokenCommand> command_named(std::string_view name) {
  using enum SpokenCommand::Kind;
  struct Names {
    WordList names;
    SpokenCommand command;
  };
  static const Names kCommands[] = {
      {WordList("period fullstop"), {stop, "."}},
      {WordList("questionmark"), {stop, "?"}},
      {WordList("exclamationmark exclamationpoint"), {stop, "!"}},
      {WordList("colon"), {stop, ":"}},
      {WordList("comma"), {pause, ","}},
      {WordList("semicolon"), {pause, ";"}},
      {WordList("ellipsis"), {pause, "..."}},
      {WordList("openparenthesis openparentheses openparen openparens openbracket openbrackets"), {opening, "("}},
      {WordList("closeparenthesis closeparentheses closeparen closeparens closebracket closebrackets closedparenthesis "
                "closedparentheses closedparen closedbracket endparenthesis endparentheses endparen"),
       {closing, ")"}},
      {WordList("openquote openquotes beginquote quote"), {opening, "\""}},
      {WordList("closequote closequotes closedquote closedquotes endquote unquote"), {closing, "\""}},
      {WordList("hyphen"), {joint, "-"}},
      {WordList("slash forwardslash"), {joint, "/"}},
      {WordList("dash"), {dash, "-"}},
      {WordList("newline nextline"), {line, "\n"}},
      {WordList("newparagraph nextparagraph"), {line, "\n\n"}},
  };
  for (const auto& [names, command] : kCommands) {
    if (names.has(name)) return command;
  }
  return std::nullopt;
}

bool is_count(std::string_view core) {
  const std::string_view first = core.substr(0, core.find('-'));
  return !first.empty() && ((first[0] >= '0' && first[0] <= '9') || numbers::number_word(first).has_value());
}

class CommandFinder {
 public:
  explicit CommandFinder(std::span<const Word> words) : words_(words) {
    for (const Word& word : words) cores_.push_back(plain_core(word));
  }

  std::vector<SpokenCommand> find() && {
    for (std::size_t at = 0; at < words_.size(); ++at) {
      std::optional<SpokenCommand> command = candidate_at(at);
      if (!command || is_ordinary(*command)) continue;
      command->is_doubtful = (cores_[at] == "period" && may_be_period_of_time(at)) ||
                             (cores_[at] == "colon" && !follows_heading(at) && may_be_bowel(at));
      if (command->mark == "\"") is_in_quote_ = command->kind == SpokenCommand::Kind::opening;
      found_.push_back(*command);
      at = command->end - 1;
    }
    if (is_conversation()) {
      for (SpokenCommand& command : found_) command.is_doubtful = true;
    }
    return std::move(found_);
  }

 private:
  bool has_mark(std::size_t at) const { return !parts_of(words_[at].text).closing.empty(); }
  bool follows_command(std::size_t at) const {
    return !found_.empty() && found_.back().end == at && !found_.back().is_doubtful;
  }

  // Who dictates punctuation does so in most sentences, or also uses a command that is no word.
  bool is_conversation() const {
    constexpr std::size_t kSentencesForOneCommand = 10;
    static const WordList kWordsToo("period colon dash slash");
    const auto sentences = std::ranges::count_if(words_, [](const Word& word) { return ends_sentence(word.text); });
    return found_.size() * kSentencesForOneCommand < static_cast<std::size_t>(sentences) &&
           std::ranges::all_of(found_, [&](const SpokenCommand& command) {
             const std::string& name = cores_[command.first];
             return kWordsToo.has(name) && !(name == "colon" && follows_heading(command.first));
           });
  }

  // The word `steps` before this one in the same phrase, or nothing.
  std::string_view before(std::size_t at, std::size_t steps = 1) const {
    for (; steps > 0; --steps, --at) {
      if (at == 0 || follows_command(at) || has_mark(at - 1)) return {};
    }
    return cores_[at];
  }

  std::string_view after(std::size_t at) const {
    return at + 1 == words_.size() || has_mark(at) ? std::string_view() : cores_[at + 1];
  }

  std::optional<SpokenCommand> candidate_at(std::size_t at) const {
    for (const std::size_t end : {at + 2, at + 1}) {
      if (end > words_.size() || words_[at].is_verbatim || words_[end - 1].is_verbatim) continue;
      std::string name = cores_[at];
      if (end == at + 2) {
        // A model may write "next. Line", but "I have a question. Mark is late" holds no command.
        if (name.empty() || cores_[at + 1].empty() || (has_mark(at) && !before(at).empty())) continue;
        name += cores_[at + 1];
      }
      std::erase(name, '-');
      if (const auto command = command_named(name)) return SpokenCommand{command->kind, command->mark, at, end};
    }
    return std::nullopt;
  }

  bool is_stop_or_pause_at(std::size_t at) const {
    const std::optional<SpokenCommand> command = candidate_at(at);
    return command && (command->kind == SpokenCommand::Kind::stop || command->kind == SpokenCommand::Kind::pause);
  }

  // Not "this" or "her", which often end a sentence, nor the letter of "hepatitis A".
  bool follows_article(std::size_t at) const {
    static const WordList kArticles("an the another every my your his its our their");
    static const WordList kLettered("vitamin hepatitis hep influenza flu type group class grade plan part appendix");
    if (before(at) != "a") return kArticles.has(before(at));
    const bool is_capital = parts_of(words_[at - 1].text).core == "A";
    return !kLettered.has(before(at, 2)) && (!is_capital || before(at, 2).empty());
  }

  bool follows_determiner(std::size_t at) const {
    static const WordList kPointers("this that her each any");
    return follows_article(at) || kPointers.has(before(at));
  }

  bool is_followed_by_of(std::size_t at) const {
    return after(at) == "of" && after(at + 1) != "note" && after(at + 1) != "course";
  }

  // As in "a two week period" or "the 24-hour period", but not "for one week period".
  bool follows_duration(std::size_t at) const {
    static const WordList kUnits("second minute hour day night week month year");
    const std::string_view last = before(at);
    if (!kUnits.has(last.substr(last.rfind('-') + 1))) return false;
    std::size_t first = at - 1;
    while (at - first < 4 && is_count(before(first))) --first;
    return is_count(cores_[first]) && cores_[first] != "second" && follows_determiner(first);
  }

  // The next word follows with no mark or pause, and is one that seldom starts a sentence of a note.
  bool goes_on_after(std::size_t at) const {
    constexpr double kPauseSeconds = 0.4;
    static const WordList kLinks(
        "last this that which when where with without in at on from near since for after before between during and but "
        "or lasting yesterday today now just again every each shows showed looks looked seen noted due about around");
    const bool is_ago = at + 3 < words_.size() && cores_[at + 3] == "ago";
    return (kLinks.has(after(at)) || (is_ago && !has_mark(at))) &&
           words_[at + 1].start - words_[at].end < kPauseSeconds;
  }

  // After a heading, an adjective is its whole text: "exam colon normal period".
  bool starts_noun_phrase(std::size_t at) const {
    static const WordList kVerbs("reports denies describes notes with of and");
    return follows_command(at) ? found_.back().mark != ":" : before(at).empty() || kVerbs.has(before(at));
  }

  // "A stormy period last year" and "bleeding heavy period since May".
  bool may_be_period_of_time(std::size_t at) const {
    static const WordList kMenstrual("heavy light painful late early missed irregular scanty prolonged");
    static const WordList kCopulas("is was are were been very");
    static const WordList kRates("day night week month year hour time");
    if (before(at).empty()) return false;
    if (kMenstrual.has(before(at)) && !kCopulas.has(before(at, 2))) {
      return goes_on_after(at) || starts_noun_phrase(at - 1);
    }
    return goes_on_after(at) && (follows_determiner(at) || (follows_article(at - 1) && !kRates.has(before(at))));
  }

  bool follows_heading(std::size_t at) const {
    static const WordList kHeadings(
        "assessment plan impression impressions history illness complaint findings finding diagnosis diagnoses "
        "medications medication meds allergies exam examination systems signs vitals subjective objective indication "
        "indications procedure technique comparison conclusion recommendation recommendations summary results labs "
        "note subject re name date follows following include includes including");
    return at > 0 && !follows_command(at) && (kHeadings.has(cores_[at - 1]) || is_count(cores_[at - 1]));
  }

  // A heading is short, does not end in an adjective, and is the first of its sentence.
  bool may_be_bowel(std::size_t at) const {
    constexpr std::size_t kLongestHeading = 4;
    static const WordList kAdjectives("swollen healthy large long lazy bad own ulcerative");
    if (!before(at, kLongestHeading + 1).empty() || goes_on_after(at)) return true;
    const std::string_view last = before(at);
    const bool is_adjective = kAdjectives.has(last) || last.ends_with("ed") || last.ends_with("ous");
    std::size_t first = at;
    while (!before(first).empty()) --first;
    return is_adjective || (follows_command(first) && found_.back().mark == ":");
  }

  bool is_period_of_time(std::size_t at) const {
    static const WordList kAlways(
        "menstrual operative reporting postoperative post-operative preoperative pre-operative perioperative "
        "intraoperative neonatal perinatal incubation grace probationary washout cooling-off promotional introductory "
        "interest-free lock-in");
    // These also end sentences: "the exam is normal period".
    static const WordList kSometimes(
        "last first next previous prior same long longer short shorter brief extended prolonged entire whole initial "
        "early late heavy light normal regular irregular missed painful recovery observation waiting trial billing "
        "statement notice study treatment follow-up rest postpartum post-op postop postictal newborn refractory "
        "latency critical transition difficult rough stressful");
    static const WordList kVerbs(
        "is was has had began begins started starts lasted lasts ended ends expires expired came will");
    static const WordList kLeads(
        "during over in within throughout for after before since until on missed had has having got gets started");
    static const WordList kBeforeSymptom("denies reports has had of with for severe bad");
    static const WordList kSymptoms("pain pains cramps cramping");
    const std::string_view last = before(at);
    if (kAlways.has(last) || is_followed_by_of(at) || follows_duration(at) || words_[at].text.ends_with('?'))
      return true;
    if (last.empty()) return false;
    if (is_stop_or_pause_at(at + 1) && !has_mark(at) && after(at) != "colon") return true;
    if (last == "up" && before(at, 2) == "follow") return follows_determiner(at - 2) && kLeads.has(before(at, 4));
    if (last == "free" && before(at, 2) == "interest") return follows_determiner(at - 2);
    if (kBeforeSymptom.has(last) && kSymptoms.has(after(at))) return true;
    if (last == "no") return after(at) == "since" || after(at) == "for";
    if (last == "time") return follows_determiner(at - 1) && kLeads.has(before(at, 3));
    if (kSometimes.has(last)) {
      if (follows_duration(at - 1)) return true;  // "a 90 day waiting period"
      // "Continue the treatment period" ends a sentence, and "during the treatment period" may not.
      static const WordList kNouns("recovery observation trial statement notice study treatment follow-up rest same");
      const std::size_t first = kSometimes.has(before(at, 2)) ? at - 2 : at - 1;
      if (kVerbs.has(after(at)) && (follows_determiner(first) || before(first).empty())) return true;
      if (starts_noun_phrase(first) && !kNouns.has(last) && goes_on_after(at)) return true;
      if (kLeads.has(before(first)) && !kNouns.has(last) && !after(at).empty() && !candidate_at(at + 1)) return true;
      return follows_determiner(first) && (!kNouns.has(last) || kLeads.has(before(first, 2)));
    }
    const bool is_subject = kVerbs.has(after(at)) && follows_article(at - 1) && before(at, 3).empty();
    if (is_subject) return true;
    return follows_determiner(at) && (kVerbs.has(after(at)) || kLeads.has(before(at, 2)) || before(at, 2).empty());
  }

  bool is_bowel(std::size_t at) const {
    static const WordList kBefore(
        "sigmoid rectosigmoid ascending descending transverse proximal distal mid right left entire whole remaining "
        "inflamed thickened distended perforated redundant tortuous spastic irritable dilated metastatic partial "
        "normal her of and or in with");
    static const WordList kAfter(
        "cancer cancers carcinoma adenocarcinoma adenoma adenomas polyp polyps polypectomy tumor tumour mass lesion "
        "resection surgery biopsy biopsies screening prep preparation cleanse wall mucosa perforation obstruction "
        "cells ca issues problems removal thickening inflammation diverticula diverticulosis is was appears appeared");
    if (follows_command(at) && found_.back().kind != SpokenCommand::Kind::closing) return true;
    if (kBefore.has(before(at)) || kAfter.has(after(at))) return true;
    if (at + 1 == words_.size()) return false;
    const std::string& next = cores_[at + 1];
    return next == "and" || next == "or" || (next != "colon" && is_stop_or_pause_at(at + 1));
  }

  bool is_closed_soon(std::size_t quote) const {
    constexpr std::size_t kLongestQuote = 40;
    for (std::size_t at = quote + 1; at < std::min(words_.size(), quote + kLongestQuote); ++at) {
      const std::optional<SpokenCommand> command = candidate_at(at);
      if (command && command->mark == "\"") return command->kind == SpokenCommand::Kind::closing && at > quote + 1;
    }
    return false;
  }

  bool is_ordinary(const SpokenCommand& command) const {
    using enum SpokenCommand::Kind;
    static const WordList kAfterLine(
        "therapy treatment agent agents drug drugs option options placement placed inserted");
    static const WordList kAfterStroke("diet wound wounds cam board");
    static const WordList kBeforeStroke("to will would could must mad door yard");
    const std::size_t at = command.first;
    const std::size_t last = command.end - 1;
    if (follows_article(at)) return true;
    // A mark needs a word to stand on.
    if (at == 0 && command.kind != opening && command.kind != line) return true;
    if (cores_[at] == "period") return is_period_of_time(at);
    if (cores_[at] == "colon") return is_bowel(at);
    if (cores_[at] == "quote") return !is_closed_soon(at);
    if (cores_[at] == "unquote") return !is_in_quote_;
    if (command.mark == "\n") return is_followed_by_of(last) || (kAfterLine.has(after(last)) && !before(at).empty());
    if (command.kind != joint && command.kind != dash) return false;
    return command.end == words_.size() || kAfterStroke.has(after(last)) || kBeforeStroke.has(before(at));
  }

  std::span<const Word> words_;
  std::vector<std::string> cores_;
  std::vector<SpokenCommand> found_;
  bool is_in_quote_ = false;
};

}  // namespace

std::vector<SpokenCommand> spoken_commands_in(std::span<const Word> words) { return CommandFinder(words).find(); }

}  // namespace voxmill
