#pragma once

// A chunk of a recording as the runtime sees it.

#include <algorithm>
#include <map>
#include "runtime/task.h"
#include "speech/open_input.h"
#include "speech/speaker_encoder.h"

namespace voxmill {

struct ChunkTask final : Task {
  ChunkTask(const SpeechModel& its_model, ChunkAttempts its_attempts, std::shared_ptr<OpenInput> its_input,
            std::size_t its_number)
      : model(its_model), attempts(std::move(its_attempts)), input(std::move(its_input)), number(its_number) {}

  int rows() const { return std::max(1, model.rows_for(attempts.samples().size())); }

  bool is_cancelled() override { return input->has_failed(); }
  void fail(const Error& error) override { input->fail_part(error); }

  int finish() override {
    if (attempts.take(std::move(result))) return rows();
    ChunkText text = std::move(attempts).finish(speakers != nullptr);
    speakers != nullptr ? speakers->finish_chunk(input, number, std::move(text))
                        : input->finish_chunk(number, std::move(text));
    return 0;
  }

  const SpeechModel& model;
  ChunkAttempts attempts;
  std::shared_ptr<OpenInput> input;
  std::size_t number;  // within its input
  SpeakerEncoder* speakers = nullptr;
  Recognized result;
};

class ChunkBatch final : public Batch {
 public:
  ChunkBatch(const SpeechModel& model, Executor& executor) : recognizer_(model.make_recognizer(executor)) {}

  void encode(std::span<Task* const> tasks) override {
    std::vector<ChunkRequest> chunks;
    for (Task* each : tasks) {
      ChunkTask* task = tasks_[++last_ticket_] = static_cast<ChunkTask*>(each);
      chunks.push_back({last_ticket_, task->attempts.samples(), task->attempts.options(),
                        [task](const std::string& code) { task->input->settle_language(task->number, code); }});
    }
    recognizer_->encode(chunks);
  }

  std::vector<Task*> search() override {
    std::vector<Task*> done;
    for (Recognized& result : recognizer_->search()) {
      ChunkTask* task = tasks_.extract(result.ticket).mapped();
      task->result = std::move(result);
      done.push_back(task);
    }
    return done;
  }

 private:
  std::unique_ptr<Recognizer> recognizer_;
  std::map<std::size_t, ChunkTask*> tasks_;  // by ticket
  std::size_t last_ticket_ = 0;
};

}  // namespace voxmill
