#include "speech/speaker_encoder.h"

#include <utility>

#include "speech/voice_groups.h"

namespace voxmill {
namespace {

struct PieceTask final : Task {
  bool is_cancelled() override { return input->has_failed(); }
  void fail(const Error& error) override { input->fail_part(error); }

  int finish() override {
    input->finish_piece(chunk, piece, unit_vector(std::move(embedding)));
    return 0;
  }

  std::shared_ptr<OpenInput> input;
  std::size_t chunk = 0;
  std::size_t piece = 0;
  std::shared_ptr<const std::vector<float>> chunk_samples;
  std::span<const float> samples;
  Embedding embedding;
};

class PieceBatch final : public Batch {
 public:
  PieceBatch(const SpeakerModel& model, Executor& executor) : model_(model), executor_(executor) {}

  void encode(std::span<Task* const> tasks) override {
    std::vector<std::span<const float>> pieces;
    for (Task* task : tasks) pieces.emplace_back(static_cast<PieceTask*>(task)->samples);
    for (std::size_t at = 0; Embedding & embedding : model_.embed(pieces, executor_))
      static_cast<PieceTask*>(done_.emplace_back(tasks[at++]))->embedding = std::move(embedding);
  }

  std::vector<Task*> search() override { return std::exchange(done_, {}); }

 private:
  const SpeakerModel& model_;
  Executor& executor_;
  std::vector<Task*> done_;
};

}  // namespace

SpeakerEncoder::SpeakerEncoder(const LoadedModel& model, std::shared_ptr<ReplicaPool> pool)
    : name_(model.identity.versioned_name()),
      model_(model.network->as<SpeakerModel>()),
      shares_pool_(pool != nullptr),
      replicas_(
          shares_pool_ ? std::move(pool) : ReplicaPool::of_all_cores(), model,
          {.batch_size = model_.limits().usual_chunks},
          [this](Executor& executor) { return std::make_unique<PieceBatch>(model_, executor); },
          ReplicaSet::Role::follow_up) {}

void SpeakerEncoder::finish_chunk(const std::shared_ptr<OpenInput>& input, std::size_t number, ChunkText text) {
  const auto samples = std::make_shared<const std::vector<float>>(std::move(text.samples));
  std::vector<std::shared_ptr<PieceTask>> tasks;
  for (PieceAudio& audio : text.pieces) {
    PieceTask& task = *tasks.emplace_back(std::make_shared<PieceTask>());
    task.input = input;
    task.chunk = number;
    task.piece = tasks.size() - 1;
    task.chunk_samples = samples;
    task.samples = std::exchange(audio.samples, {});
  }
  input->finish_chunk(number, std::move(text));
  // A thread of the shared pool must not wait for room that only such a thread can make.
  for (const auto& task : tasks) replicas_.push({task, model_.rows_for(task->samples.size()), shares_pool_}, {});
}

}  // namespace voxmill
