#include "fit/search.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "backends/cpu/cpu_backend.h"
#include "fit/refit.h"
#include "jobs/scorer.h"
#include "lab/trial.h"
#include "transcript/segments.h"

namespace voxmill::fit {
namespace {

// Shares of the published encoder's work.
constexpr double kFirstWork = 0.68;
constexpr double kLeastWork = 0.4;
constexpr double kMostWork = 0.9;
constexpr double kFinestStep = 0.015;

// On calls, so much less work changes twice as many words, and costs about so many points of WER.
constexpr double kDoublingStep = 0.08;
constexpr double kDoublingPoints = 0.4;

// Each takes minutes. There are more only while none has passed.
constexpr std::size_t kUsualAttempts = 3;

// Scores encoders on the held-out recordings, against the first that it is given.
class Judge {
 public:
  explicit Judge(const std::vector<Recording>& recordings) : recordings_(recordings) {}

  std::int64_t words() const { return words_; }

  Attempt score(const LoadedModel& model) {
    std::vector<TrialInput> inputs(recordings_.size());
    std::ranges::transform(recordings_, inputs.begin(), [](const Recording& each) {
      return TrialInput{each.label, [&each] { return open_audio(each.audio); }, each.options};
    });
    const Trial trial = run_trial(model, {}, inputs);
    if (const std::vector<std::string> failures = failures_of(trial, inputs); !failures.empty()) {
      throw Error(ErrorCode::internal, "the fit could not be checked: {}", failures.front());
    }
    ErrorCounts changes;
    std::vector<RateSample> errors;
    for (std::size_t at = 0; at < inputs.size(); ++at) {
      const std::string text = text_of(std::get<Transcript>(trial.outcomes[at]).words);
      if (at == first_texts_.size()) first_texts_.push_back(text);
      const std::string& language = inputs[at].options.language;
      const Normalizer normalizer(language.empty() ? assumed_language(first_texts_[at]) : language, true);
      changes += align_texts(first_texts_[at], text, normalizer).counts;
      const std::optional<std::string>& transcript = recordings_[at].transcript;
      if (!transcript) continue;
      const ErrorCounts counts = align_texts(*transcript, text, normalizer).counts;
      errors.push_back({counts.errors(), counts.words});
    }
    words_ = changes.words;
    if (words_ == 0) throw Error(ErrorCode::usage, "the model hears no words in the held-out recordings");
    return {.speed = trial.audio_seconds / trial.seconds,
            .change = 100 * static_cast<double>(changes.errors()) / static_cast<double>(words_),
            .wer = estimate_rate(errors).value,
            .chunks = trial.effort.fitted_chunks + trial.effort.unfitted_chunks,
            .unfitted_chunks = trial.effort.unfitted_chunks};
  }

 private:
  const std::vector<Recording>& recordings_;
  std::vector<std::string> first_texts_;
  std::int64_t words_ = 0;
};

Limits with_defaults(Limits limits, bool has_wer) {
  if (limits.wer_rise && !has_wer) {
    throw Error(ErrorCode::usage,
                R"(a limit on WER needs a manifest with a "text" for recordings of up to 13 minutes)");
  }
  if (!limits.change && !limits.wer_rise) {
    limits.change = Limits::kUsualChange;
    if (has_wer) limits.wer_rise = Limits::kUsualWerRise;
  }
  return limits;
}

// How often the harm would have to halve to be within the limits. An attempt passes at zero or less.
double doublings_over(const Attempt& attempt, const Attempt& published, const Limits& limits) {
  const double wer_rise = attempt.wer.value_or(0) - published.wer.value_or(0);
  double most = -2;
  if (limits.change) most = std::max(most, std::log2((attempt.change + 1e-3) / (*limits.change + 1e-3)));
  if (limits.wer_rise) most = std::max(most, (wer_rise - *limits.wer_rise) / kDoublingPoints);
  // Few words change if the guard turns most chunks away, but nothing is saved.
  return 3 * attempt.unfitted_chunks > attempt.chunks ? std::max(most, 1.0) : most;
}

LoadedModel in_memory(LoadedModel model, const std::filesystem::path& checkpoint, const FittedForm& form) {
  model.backend = nullptr;
  const NetworkMaker make = open_checkpoint(checkpoint, host_device(), &form);
  model.network = make({});
  const Program& program = model.network->program();
  model.backend = make_cpu_backend(program, PackedWeights(program, Precision::int8), chosen_kernels());
  return model;
}

}  // namespace

Result fit_model(const LoadedModel& published, const std::filesystem::path& checkpoint,
                 const std::vector<Recording>& recordings, Limits limits, const Observer& observer) {
  const NetworkMaker make = open_checkpoint(checkpoint, host_device());
  const std::shared_ptr<const Network> network = make({});
  if (!network->is<SpeechModel>() || network->as<SpeechModel>().branched_encoder().branches.empty()) {
    throw Error(ErrorCode::unsupported, "only Parakeet models can be fitted; leave out --fit");
  }
  const auto step = [&](std::string name) -> Progress {
    observer.on_progress(name, 0);
    return [&observer, name = std::move(name)](double share) { observer.on_progress(name, share); };
  };
  Material material = gather_material(recordings, observer.on_failure, step("finding speech"));
  Judge judge(material.held_out.recordings);
  Result result{{.taught_seconds = material.taught.seconds(), .held_out_seconds = material.held_out.seconds()}};
  Report& report = result.report;
  for (const Recording& recording : material.held_out.recordings) report.held_out_labels.push_back(recording.label);
  step("transcribing the held-out recordings");
  report.published = judge.score(published);
  report.held_out_words = judge.words();
  report.limits = with_defaults(limits, report.published.wer.has_value());
  const Survey survey(network->as<SpeechModel>(), std::exchange(material.taught.chunks, {}),
                      std::exchange(material.held_out.chunks, {}), step("ranking the neurons"));

  // What lies between these is still open.
  double least = kLeastWork;
  double most = kMostWork;
  for (double work = kFirstWork; least <= most && (!result.form || report.attempts.size() < kUsualAttempts);) {
    const std::vector<int> widths = survey.widths_within(work);
    FittedForm form = refit(survey, widths, step(fmt::format("trying {:.0f}% of the work", 100 * work)));
    Attempt& attempt = report.attempts.emplace_back(judge.score(in_memory(published, checkpoint, form)));
    attempt.work = survey.share_of(widths);
    const double excess = doublings_over(attempt, report.published, report.limits);
    attempt.passes = excess <= 0;
    // A little short of the limit, since the guess is rough.
    const double guess = work + kDoublingStep * (excess + 0.1);
    if (attempt.passes) {
      report.chosen = attempt;
      result.form = std::move(form);
      most = work - kFinestStep;
      if (guess > most) break;
    } else {
      least = work + (result.form ? 1 : 2) * kFinestStep;
    }
    work = std::min(std::max(guess, least), most);
  }
  std::ranges::stable_sort(report.attempts, std::greater(), &Attempt::work);
  return result;
}

}  // namespace voxmill::fit
