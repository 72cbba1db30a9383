#include "speech/engine.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <string_view>
#include <utility>

#include "base/cores.h"
#include "models/known_models.h"
#include "models/languages.h"
#include "speech/chunk_task.h"
#include "speech/chunker.h"
#include "speech/split_reading.h"

namespace voxmill {
namespace {

constexpr std::size_t kMostUnread = 64;
constexpr std::size_t kReadSamples = 16384;

// The slowest codecs decode about this many times faster than a core transcribes.
constexpr int kThreadsPerReader = 4;

Error cancelled() { return {ErrorCode::cancelled, "cancelled"}; }

// Zero if it is not set.
int readers_asked_for() {
  constexpr int kMostReaders = 256;
  const char* setting = std::getenv("VOXMILL_READERS");
  const std::string_view text = setting != nullptr ? setting : "";
  int readers = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), readers).ptr;
  if (text.empty() || (end == text.data() + text.size() && readers >= 1 && readers <= kMostReaders)) return readers;
  throw Error(ErrorCode::usage, "VOXMILL_READERS is '{:.20}'; use a number from 1 to {}", text, kMostReaders);
}

}  // namespace

RecognitionOptions checked_options(const LoadedModel& model, RecognitionOptions options) {
  if (options.beam_size < 1 || options.beam_size > RecognitionOptions::kMaxBeamSize) {
    throw Error(ErrorCode::unsupported, "the beam size is {}, but must be from 1 to {}", options.beam_size,
                RecognitionOptions::kMaxBeamSize);
  }
  if (!options.language.empty()) {
    const std::optional<std::string> code = language_code(options.language);
    if (!code) {
      throw Error(ErrorCode::unsupported, "voxmill knows no language '{:.40}'; give a code such as en, de or ja",
                  options.language);
    }
    options.language = *code;
  }
  check_known_model(model.identity.name, options.language, options.translate);
  model.network->as<SpeechModel>().check(options);
  return options;
}

Engine::Engine(LoadedModel model, const EngineOptions& options, std::shared_ptr<ReplicaPool> pool)
    : model_(std::move(model)), speech_model_(model_.network->as<SpeechModel>()) {
  const int cores = usable_cores();
  const EngineOptions chosen = with_defaults(options, model_);
  if (!pool) pool = std::make_shared<ReplicaPool>(chosen, model_.gpus.empty() ? cores : 1);
  replicas_ = std::make_unique<ReplicaSet>(std::move(pool), model_, chosen, [this](Executor& executor) {
    return std::make_unique<ChunkBatch>(speech_model_, executor);
  });
  // Beside a GPU the readers have every core, since the replicas' threads mostly sleep.
  reading_cores_ = model_.gpus.empty() ? std::min(cores, chosen.replicas * chosen.threads) / kThreadsPerReader : cores;
  reading_cores_ = std::min(reading_cores_, most_default_replicas(model_));  // a part takes as much memory as one
  if (const int asked = readers_asked_for(); asked > 0) reading_cores_ = asked;
  // With two, a slow pipe does not hold up the other inputs.
  for (int index = 0; index < std::max(2, reading_cores_); ++index) {
    readers_.emplace_back([this](const std::stop_token& stop) { read_inputs(stop); });
  }
}

Engine::~Engine() {
  for (std::jthread& reader : readers_) reader.request_stop();
  readers_.clear();
  replicas_.reset();
  for (const Submission& submission : unread_) submission.input->fail_part(cancelled());
}

void Engine::check(const RecognitionOptions& options) const { checked_options(model_, options); }

Canceller Engine::submit(SourceOpener open, RecognitionOptions options, Listener listener, const Intake& intake,
                         SpeakerOpener open_speakers) {
  Submission submission{std::move(open), std::move(options),
                        std::make_shared<OpenInput>(model_.identity.label(), std::move(listener)), intake,
                        std::move(open_speakers)};
  Canceller cancel = [weak = std::weak_ptr(submission.input)] {
    if (const std::shared_ptr<OpenInput> unfinished = weak.lock()) unfinished->abandon(cancelled());
  };
  if (intake.way == Intake::Way::read_here) {
    const std::stop_callback on_stop(intake.stop, cancel);
    read(submission, intake.stop);
    return cancel;
  }
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return intake.way == Intake::Way::never_wait || unread_.size() < kMostUnread; });
  unread_.push_back(std::move(submission));
  changed_.notify_all();
  return cancel;
}

int Engine::readers_for_each() {
  const std::lock_guard lock(mutex_);
  return std::max(1, reading_cores_ / std::max(1, busy_readers_ + static_cast<int>(unread_.size())));
}

void Engine::read_inputs(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return !unread_.empty(); }) && !stop.stop_requested()) {
    const Submission submission = std::move(unread_.front());
    unread_.pop_front();
    changed_.notify_all();
    ++busy_readers_;
    lock.unlock();
    read(submission, stop);
    lock.lock();
    --busy_readers_;
  }
}

std::size_t Engine::read_channel(SampleSource& source, const Submission& submission, RecognitionOptions options,
                                 const std::stop_token& stop) {
  const std::shared_ptr<OpenInput>& input = submission.input;
  SpeakerEncoder* speakers = submission.open_speakers ? &submission.open_speakers() : nullptr;
  Chunker chunker = Chunker::usual(
      [&](Chunk chunk) {
        // Chunks go one at a time until one settles the channel's language, so which does so never depends on timing.
        if (options.may_change_language) options.language = input->await_language(stop);
        if (stop.stop_requested() || input->has_failed()) throw cancelled();
        const std::size_t number = input->add_chunk(chunk.times.end());
        const bool is_urgent = submission.intake.is_urgent && number < static_cast<std::size_t>(source.channels());
        const auto task = std::make_shared<ChunkTask>(
            speech_model_, ChunkAttempts(std::move(chunk), options, speech_model_.retry_policy()), input, number);
        task->speakers = speakers;
        replicas_->push({task, task->rows(), is_urgent, submission.intake.client}, stop);
      },
      speech_model_.retry_policy().has_rough_times);
  const auto readers = [&] { return submission.intake.way == Intake::Way::read_here ? 1 : readers_for_each(); };
  const std::optional<std::size_t> measured = measure_in_parts(source, readers, [&](const SoundFrame& frame) {
    if (frame.number % SoundFrame::kPerSecond == 0 && (stop.stop_requested() || input->has_failed())) throw cancelled();
    chunker.push_measured(frame);
  });
  std::size_t total = measured.value_or(0);
  std::vector<float> samples(kReadSamples);
  while (const std::size_t count = measured ? 0 : source.read(samples)) {
    // After a failure the rest is of no use, and the first error is the one that is reported.
    if (stop.stop_requested() || input->has_failed()) throw cancelled();
    chunker.push(std::span(samples).first(count));
    const std::int64_t skipped = source.skip_gap(SoundFrame::kSamples);
    chunker.skip(skipped);
    total += count + skipped;
  }
  chunker.finish();
  return total;
}

void Engine::read(const Submission& submission, const std::stop_token& stop) {
  OpenInput& input = *submission.input;
  std::size_t total = 0;
  std::vector<Warning> warnings;
  try {
    if (input.has_failed()) throw cancelled();
    RecognitionOptions options = checked_options(model_, submission.options);
    if (!options.language.empty()) input.set_language(options.language);
    options.may_change_language = options.language.empty() && speech_model_.detects_language();
    const std::unique_ptr<SampleSource> source = submission.open();
    input.start_reading(*source);
    total = read_channel(*source, submission, options, stop);
    for (int channel = 1; channel < source->channels(); ++channel) {
      source->start_channel(channel);
      input.start_channel(*source);
      total = std::max(total, read_channel(*source, submission, options, stop));
    }
    warnings = source->warnings();
  } catch (...) {
    return input.fail_part(current_error());
  }
  input.finish_reading(static_cast<double>(total) / SampleSource::kSampleRate, std::move(warnings));
}

}  // namespace voxmill
