#include "speech/text_labeller.h"

#include <utility>

namespace voxmill {
namespace {

struct TextTask final : Task {
  int rows() const { return static_cast<int>(chunks[next].size()); }
  void fail(const Error& error) override { on_done(error); }

  int finish() override {
    tokens.insert(tokens.end(), chunks[next].begin(), chunks[next].end());
    if (++next < chunks.size()) return rows();
    on_done(std::move(tokens));
    return 0;
  }

  std::vector<TextChunk> chunks;
  std::size_t next = 0;
  std::vector<TextToken> tokens;
  std::function<void(TextLabeller::Labels)> on_done;
};

class TextBatch final : public Batch {
 public:
  TextBatch(const TokenClassifier& classifier, Executor& executor) : classifier_(classifier), executor_(executor) {}

  void encode(std::span<Task* const> tasks) override {
    std::vector<TextChunk*> chunks;
    for (Task* each : tasks) {
      auto* task = static_cast<TextTask*>(done_.emplace_back(each));
      chunks.push_back(&task->chunks[task->next]);
    }
    classifier_.classify(chunks, executor_);
  }

  std::vector<Task*> search() override { return std::exchange(done_, {}); }

 private:
  const TokenClassifier& classifier_;
  Executor& executor_;
  std::vector<Task*> done_;
};

}  // namespace

TextLabeller::TextLabeller(std::shared_ptr<ReplicaPool> pool, const LoadedModel& model)
    : classifier_(model.network->as<TokenClassifier>()),
      replicas_(
          std::move(pool), model, {.batch_size = classifier_.limits().usual_chunks},
          [this](Executor& executor) { return std::make_unique<TextBatch>(classifier_, executor); },
          ReplicaSet::Role::follow_up) {}

void TextLabeller::label(std::string_view text, std::function<void(Labels)> on_done) {
  const auto task = std::make_shared<TextTask>();
  task->chunks = classifier_.chunks_of(text);
  task->on_done = std::move(on_done);
  replicas_.push({.task = task, .rows = task->rows(), .is_urgent = true}, {});
}

}  // namespace voxmill
