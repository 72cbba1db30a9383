#pragma once

#include <atomic>
#include <deque>
#include <list>
#include <memory>
#include <stop_token>
#include <string>

#include "compiler/compiled_model.h"
#include "runtime/engine_options.h"
#include "runtime/work_queue.h"

namespace voxmill {

// One copy of a model's working memory, and the loop that takes a batch through it.
class Replica {
 public:
  Replica(const LoadedModel& loaded, const BatchMaker& make_batch, int lane, const EngineOptions& options,
          ThreadTeam& team, std::stop_token stop);

  // Encodes waiting chunks pass by pass until the batch is full or the queue is empty, searches them together and
  // finishes them. It refills the batch until `should_yield` says otherwise, and returns when the batch is empty.
  // Taking a pass at a time leaves the rest for other replicas. An urgent chunk waits for no ordinary one to join it.
  void run_batch(WorkQueue& queue, const std::function<bool()>& should_yield,
                 const std::function<void()>& after_search);

  // Its device has failed, and the others have its chunks. The last replica never retires: its tasks fail instead.
  bool has_retired() const { return has_retired_; }

  void add_to(EngineLoad& load) const;

 private:
  // With no queue it takes only its own further attempts.
  bool encode_pass(WorkQueue* queue);
  std::optional<Work> next_work(WorkQueue* queue, int most_rows);
  void finish(const Task* task);

  const BatchMaker& make_batch_;
  const std::string& model_name_;
  int lane_;
  BatchLimits limits_;
  std::unique_ptr<Executor> executor_;
  std::unique_ptr<Batch> batch_;
  std::list<Work> in_hand_;
  std::deque<Work> retries_;
  int batch_rows_ = 0;
  std::string failure_;  // set once, before it retires
  std::atomic<bool> has_retired_{false};
  std::atomic<std::uint64_t> batches_{0};
  std::atomic<std::uint64_t> batched_chunks_{0};
};

}  // namespace voxmill
