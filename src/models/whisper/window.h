#pragma once

#include <optional>

#include "models/whisper/decoder_run.h"
#include "models/whisper/term_pass.h"
#include "models/whisper/vocabulary.h"

namespace voxmill::whisper {

// The prompt as the model reads it. Throws `unsupported` if it is too long.
std::vector<int> prompt_tokens(std::string_view prompt, const Config& config, const Vocabulary& vocabulary);

// One encoded chunk on its way through the decoder: its language, one or more tries at its text, its key terms, then
// its word times.
class Window {
 public:
  Window(const Config& config, const Vocabulary& vocabulary, const ChunkRequest& request, int slot);

  int slot() const { return slot_; }

  // It waits until it is given as many lanes as it wants.
  int lanes_wanted() const;
  std::vector<int>& lanes() { return lanes_; }

  // A step is ask(), the decoder's run, and take(). If the run has no room, ask() adds nothing and returns false.
  bool ask(DecoderRun& run);
  void take(const DecoderRun& run);

  bool is_done() const { return stage_ == Stage::done; }
  Recognized result() const;

 private:
  enum class Stage {
    detect_language,  // the start token alone; skipped if the language is given
    start,            // the prompt and the task, which gives the first token of a try
    extend,           // a token for each beam; a try that is judged bad goes back to `start`, at a higher temperature
    bias_terms,       // the chosen text again, with detours for key terms
    align,            // the whole text at once, for the attention that times its words
    done,
  };

  // Which answer of the run is which. Both first stages ask what follows the start token, unmasked, and then for a
  // language or a first word. `start` also asks for that word unmasked.
  enum Answer { kAfterStart, kMasked, kUnmasked };

  void detect_language(const DecoderRun& run);
  void settle_language();
  std::vector<int> task_tokens() const;
  std::vector<int> opening_tokens() const;
  std::vector<int> first_lane(std::size_t positions) const;
  void start_search(const DecoderRun& run);
  bool ask_next_tokens(DecoderRun& run, std::span<Hypothesis* const> running);
  void mend_terms(const DecoderRun& run);
  void finish_text();
  SearchRules search_rules() const;
  void judge(const Hypothesis& text);
  std::vector<Word> words_in(const Hypothesis& text, std::span<const double> times) const;

  const Config& config_;
  const Vocabulary& vocabulary_;
  std::size_t ticket_;
  RecognitionOptions options_;
  std::function<void(const std::string&)> on_language_;  // empty once there is nothing to tell
  std::vector<int> prompt_;
  double seconds_;
  std::uint32_t seed_;
  std::vector<float> row_powers_;
  int slot_;
  std::vector<int> lanes_;

  Stage stage_ = Stage::detect_language;
  std::vector<int> answers_;  // their numbers in the run that was last asked
  // Over music the model would repeat a prompt, so it first shows without one that it hears speech.
  bool is_probing_ = !prompt_.empty();
  int tries_ = 0;
  bool seems_silent_ = false;
  double annotation_probability_ = 0;
  Doubt doubt_ = Doubt::none;
  std::optional<Search> search_;
  int opening_size_ = 0;
  std::vector<Choice> first_choices_;
  std::optional<TermPass> term_pass_;
  Hypothesis text_;
  Hypothesis unbiased_;        // before the key terms
  std::vector<double> times_;  // where each token starts, and where the last ends
};

}  // namespace voxmill::whisper
