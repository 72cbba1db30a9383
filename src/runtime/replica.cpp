#include "runtime/replica.h"

#include <algorithm>
#include <utility>

#include "runtime/open_input.h"

namespace voxmill {

Replica::Replica(const LoadedModel& loaded, int lane, const EngineOptions& options, int team_width,
                 std::stop_token stop)
    : model_(*loaded.model),
      model_name_(loaded.identity.name),
      lane_(lane),
      limits_(model_.limits()),
      team_(team_width),
      executor_(loaded.backend->make_executor(team_, std::move(stop))) {
  limits_.chunks = std::min(limits_.chunks, options.batch_size);
  executor_->use_variant(options.variant);
}

void Replica::run_batch(WorkQueue& queue) {
  try {
    while (true) {
      if (encode_pass(queue)) continue;
      if (batch_.empty()) return;
      for (Recognized& result : recognizer_->search()) report(std::move(result));
    }
  } catch (...) {
    const Error error = naming_model(current_error(), model_name_);
    for (const auto& [ticket, work] : std::exchange(batch_, {})) work.input->fail_part(error);
    batch_rows_ = 0;
    recognizer_.reset();
  }
}

bool Replica::encode_pass(WorkQueue& queue) {
  const int row_limit = std::min(batch_rows_ + limits_.pass_rows, limits_.batch_rows);
  std::vector<ChunkRequest> chunks;
  while (std::ssize(batch_) < limits_.chunks) {
    std::optional<Work> taken = queue.take(lane_, row_limit - batch_rows_);
    if (!taken) break;
    const Work& work = batch_[++last_ticket_] = *std::move(taken);
    batch_rows_ += work.rows;
    chunks.push_back({last_ticket_, work.chunk.samples, work.options,
                      [input = work.input](const std::string& code) { input->set_language(code); }});
  }
  if (chunks.empty()) return false;
  if (!recognizer_) recognizer_ = model_.make_recognizer(*executor_);
  recognizer_->encode(chunks);
  for (const ChunkRequest& chunk : chunks) batch_.at(chunk.ticket).chunk.samples = std::vector<float>();
  return true;
}

void Replica::report(Recognized result) {
  const Work work = std::move(batch_.extract(result.ticket).mapped());
  batch_rows_ -= work.rows;
  const TimeMap& times = work.chunk.times;
  for (Word& word : result.words) times.place(word);
  std::optional<Warning> warning;
  if (result.doubt == Doubt::bad_text) {
    warning = {"doubtful_text", "the model repeated itself, was unsure or ran out of room", times.start(), times.end()};
  } else if (result.doubt == Doubt::no_speech) {
    warning = {"no_speech", "the model heard sound but no speech", times.start(), times.end()};
  }
  work.input->finish_chunk(work.number, std::move(result.words), std::move(result.language), std::move(warning));
}

}  // namespace voxmill
