#include "jobs/eval_job.h"

#include <algorithm>

#include "jobs/eval_rows.h"
#include "jobs/scorer.h"
#include "models/languages.h"
#include "transcript/segments.h"

namespace voxmill {
namespace {

constexpr const char* kUnknownLanguage = "unknown";

RowName name_of(const Input& input) {
  RowName name{.audio_filepath = input.origin.audio_filepath};
  if (is_excerpt(input)) name.offset = input.audio.offset_seconds;
  return name;
}

std::vector<Turn> turns_of(std::span<const Word> words) {
  std::vector<Turn> turns;
  for (const Segment& segment : segments_of(words)) {
    const std::string speaker = std::to_string(segment.label());
    if (turns.empty() || turns.back().speaker != speaker) turns.push_back({speaker});
    turns.back().text += segment.text + ' ';
  }
  return turns;
}

bool has_reference(const EvalRow& row) { return row.reference.has_value(); }
bool has_hypothesis(const EvalRow& row) { return row.hypothesis.has_value(); }

class EvalRun {
 public:
  EvalRun(const EvalJob& job, JobObserver& observer)
      : job_(job), observer_(observer), rows_(read_eval_rows(job.manifest, job.options)) {}

  EvalOutcome run(ProgressMeter& meter) {
    require_references();
    if (job_.options.wants_speakers() &&
        std::ranges::all_of(rows_, [](const EvalRow& row) { return row.turns.empty(); }))
      observer_.on_hint(R"(no row has "turns", so the speakers are not scored)");
    if (job_.options.rules.redaction &&
        std::ranges::none_of(rows_, [](const EvalRow& row) { return row.listed.has_value(); }))
      observer_.on_hint(R"(no row has "secrets", so the redaction is not scored)");
    if (!job_.hypotheses.empty()) join_hypotheses();
    report_.unscored = std::erase_if(
        rows_, [](const EvalRow& row) { return !row.reference && !row.hypothesis && !is_bad_row(row.input); });

    std::vector<Input> inputs;
    Workload workload;
    for (const EvalRow& row : rows_) workload += Workload::of(inputs.emplace_back(row.input));
    meter.set_total(workload);
    std::size_t next = 0;
    TranscribeOptions options = job_.options;
    options.rules.redaction.only_marks = true;
    const JobSummary summary = run_job(
        {.options = options, .model = job_.model, .engine = job_.engine}, inputs,
        [&](const Transcript* transcript) { take(rows_[next++], transcript); }, observer_, meter);

    report_.accuracy = accuracy_.scores();
    if (report_.comparison) {
      report_.comparison->scores = Scorer::compare(ours_, theirs_);
      report_.comparison->disagreement = disagreement_.scores();
    }
    return {std::move(report_), summary};
  }

 private:
  void require_references() const {
    if (std::ranges::any_of(rows_, has_reference)) return;
    if (std::ranges::all_of(rows_, [](const EvalRow& row) { return is_bad_row(row.input); })) {
      throw naming(rows_[0].input, *rows_[0].input.error);
    }
    if (job_.max_wer) {
      throw Error(ErrorCode::usage, R"({}: no row has a "text", so --max-wer has no WER to check)", job_.manifest);
    }
    if (job_.hypotheses.empty()) {
      throw Error(ErrorCode::usage,
                  R"({}: no row has a "text"; add what is said, or compare with another engine by --hypotheses)",
                  job_.manifest);
    }
  }

  void join_hypotheses() {
    std::error_code ignored;
    const bool is_folder = std::filesystem::is_directory(job_.hypotheses, ignored);
    const JoinOutcome joined = is_folder
                                   ? join_deepgram_replies(job_.hypotheses, rows_)
                                   : join_hypothesis_lines(job_.hypotheses, job_.manifest, job_.hypothesis_key, rows_);
    if (!is_folder) observer_.on_hint(fmt::format(R"(the other engine's texts are read from "{}")", joined.key));
    for (const Error& error : joined.errors) observer_.on_failure(error);
    if (std::ranges::none_of(rows_, has_hypothesis)) {
      if (!joined.errors.empty()) throw Error(ErrorCode::usage, "{}: has no text that can be used", job_.hypotheses);
      throw Error(ErrorCode::usage, "{}: has no text for any row of {}; {}", job_.hypotheses, job_.manifest,
                  is_folder ? "name each reply after its recording, as a/x.wav.json for a/x.wav"
                            : R"(give each line the "audio_filepath" and "offset" of its row)");
    }
    report_.comparison = {.unmatched = joined.unmatched, .unreadable = joined.errors.size()};
    for (const EvalRow& row : rows_) {
      if (!row.hypothesis && !is_bad_row(row.input)) report_.comparison->missing.push_back(name_of(row.input));
    }
  }

  void take(const EvalRow& row, const Transcript* transcript) {
    bool failed = transcript == nullptr;
    if (!failed) report_.model = transcript->model;
    try {
      score(row, failed ? std::span<const Word>() : transcript->words, failed);
    } catch (const Error& error) {
      observer_.on_failure(naming(row.input, error));
      if (!failed && error.code() == ErrorCode::bad_manifest_row) score(row, {}, true);
      failed = true;
    }
    if (failed) report_.failed.push_back(name_of(row.input));
  }

  void score(const EvalRow& row, std::span<const Word> words, bool failed) {
    // Without a reference, a failure has nothing to disagree about.
    if (!row.reference && (failed || !row.hypothesis)) return;
    const std::string& standard = row.reference ? *row.reference : *row.hypothesis;
    // A language that the model detects is not used: every engine must be scored by the same rules.
    const std::string stated = row.input.origin.language.value_or(job_.options.recognition.language);
    const std::string language = stated.empty() ? kUnknownLanguage : language_code(stated).value_or(stated);
    const std::string_view written = stated.empty() ? assumed_language(standard) : std::string_view(language);
    const Normalizer normalizer(job_.options.recognition.translate ? "en" : written, !job_.exact);

    if (!failed && row.listed) score_redaction(row, *row.listed, standard, words, normalizer);
    AlignedRow aligned = align_texts(standard, text_of(words), normalizer);
    aligned.name = name_of(row.input);
    Scorer& scorer = row.reference ? accuracy_ : disagreement_;
    scorer.count(language, aligned);
    if (row.reference && row.hypothesis) {
      theirs_.count(language, align_texts(standard, *row.hypothesis, normalizer));
      ours_.count(language, aligned);
    }
    if (!failed && !row.turns.empty()) report_.speakers += SpeakerErrors::of(row.turns, turns_of(words), normalizer);
    // An alignment would show what was masked.
    if (!failed && !job_.options.rules.redaction) scorer.rank(std::move(aligned));
  }

  void score_redaction(const EvalRow& row, std::span<const Listed> listed, const std::string& reference,
                       std::span<const Word> words, const Normalizer& normalizer) {
    RedactionErrors& errors = report_.redaction ? *report_.redaction : report_.redaction.emplace();
    for (const std::size_t secret : errors.add(reference, listed, words, normalizer))
      report_.leaks.push_back({name_of(row.input), secret, listed[secret].kind});
  }

  const EvalJob& job_;
  JobObserver& observer_;
  std::vector<EvalRow> rows_;
  EvalReport report_;
  Scorer accuracy_;
  Scorer disagreement_;
  Scorer ours_;  // on the rows that the other engine has too
  Scorer theirs_;
};

}  // namespace

EvalOutcome run_eval(const EvalJob& job, JobObserver& observer, ProgressMeter& meter) {
  return EvalRun(job, observer).run(meter);
}

}  // namespace voxmill
