#include "runtime/engine.h"

#include <algorithm>
#include <future>
#include <utility>

#include "base/cores.h"
#include "runtime/checked_options.h"
#include "runtime/chunker.h"
#include "runtime/open_input.h"

namespace voxmill {
namespace {

constexpr std::size_t kMostUnread = 64;
constexpr std::size_t kReadSamples = 16384;

// Enough for a replica to fill its next pass with chunks that fit well.
constexpr int kQueuedPassesPerReplica = 2;

// The slowest codecs decode about this many times faster than a core transcribes.
constexpr int kThreadsPerReader = 4;

Error cancelled() { return {ErrorCode::cancelled, "cancelled"}; }

}  // namespace

Engine::Engine(LoadedModel model, const EngineOptions& options)
    : model_(std::move(model)),
      cores_(usable_cores()),
      options_(with_defaults(options, cores_, model_.model->limits().usual_chunks, model_.usual_replicas())),
      queue_(options_.replicas, options_.replicas * kQueuedPassesPerReplica * model_.model->limits().pass_rows),
      crew_(std::make_unique<Crew>(model_, queue_, options_, model_.gpus.empty() ? cores_ : 1)) {
  // With two, a slow pipe does not hold up the other inputs. A GPU leaves them every core that drives no replica,
  // and at least half.
  const int beside_cpu = std::min(cores_, options_.replicas * options_.threads) / kThreadsPerReader;
  const int readers = std::max(2, model_.gpus.empty() ? beside_cpu : std::max(cores_ / 2, cores_ - options_.replicas));
  for (int index = 0; index < readers; ++index) {
    readers_.emplace_back([this](const std::stop_token& stop) { read_inputs(stop); });
  }
}

Engine::~Engine() {
  for (std::jthread& reader : readers_) reader.request_stop();
  readers_.clear();
  crew_.reset();
  for (const Submission& submission : unread_) submission.input->fail_part(cancelled());
  while (const std::optional<Work> work = queue_.take(0, model_.model->limits().pass_rows)) {
    work->input->fail_part(cancelled());
  }
}

void Engine::check(const RecognitionOptions& options) const { checked_options(model_, options); }

void Engine::submit(SourceOpener open, RecognitionOptions options, Listener listener) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return unread_.size() < kMostUnread; });
  lock.unlock();
  enqueue(std::move(open), std::move(options), std::move(listener));
}

Canceller Engine::enqueue(SourceOpener open, RecognitionOptions options, Listener listener) {
  const auto input = std::make_shared<OpenInput>(model_.identity.label(), std::move(listener));
  Canceller cancel = [weak = std::weak_ptr(input)] {
    if (const std::shared_ptr<OpenInput> unfinished = weak.lock()) unfinished->abandon(cancelled());
  };
  const std::lock_guard lock(mutex_);
  unread_.push_back({std::move(open), std::move(options), input});
  changed_.notify_all();
  return cancel;
}

Outcome Engine::transcribe(SourceOpener open, RecognitionOptions options, Urgency urgency,
                           const std::stop_token& stop) {
  const auto promise = std::make_shared<std::promise<Outcome>>();
  std::future<Outcome> outcome = promise->get_future();
  const auto input = std::make_shared<OpenInput>(
      model_.identity.label(), Listener{.on_done = [promise](Outcome done) { promise->set_value(std::move(done)); }});
  const std::stop_callback on_stop(stop, [&] { input->abandon(cancelled()); });
  read({std::move(open), std::move(options), input, urgency}, stop);
  return outcome.get();
}

void Engine::read_inputs(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return !unread_.empty(); }) && !stop.stop_requested()) {
    const Submission submission = std::move(unread_.front());
    unread_.pop_front();
    changed_.notify_all();
    lock.unlock();
    read(submission, stop);
    lock.lock();
  }
}

std::size_t Engine::read_channel(SampleSource& source, const Submission& submission, RecognitionOptions options,
                                 const std::stop_token& stop) {
  const SpeechModel& model = *model_.model;
  const std::shared_ptr<OpenInput>& input = submission.input;
  Chunker chunker([&](Chunk chunk) {
    // Chunks go one at a time until one settles the channel's language, so which does so never depends on timing.
    if (options.may_change_language) options.language = input->await_language(stop);
    if (stop.stop_requested() || input->has_failed()) throw cancelled();
    const int rows = model.rows_for(chunk.samples.size());
    const std::size_t number = input->add_chunk(chunk.times.end());
    const bool is_urgent = submission.urgency.is_urgent && number < static_cast<std::size_t>(source.channels());
    queue_.push({Hearing(std::move(chunk), options, model.has_rough_times()), rows, input, number, is_urgent,
                 submission.urgency.client},
                stop);
    crew_->announce_work();
  });
  std::size_t total = 0;
  std::vector<float> samples(kReadSamples);
  while (const std::size_t count = source.read(samples)) {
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
    options.may_change_language = options.language.empty() && model_.model->detects_language();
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
