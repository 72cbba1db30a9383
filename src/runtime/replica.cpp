#include "runtime/replica.h"

#include <algorithm>

#include "runtime/open_input.h"

namespace voxmill {

Replica::Replica(const LoadedModel& loaded, int lane, int batch_size, int team_width, std::stop_token stop)
    : model_(*loaded.model),
      model_name_(loaded.identity.name),
      lane_(lane),
      limits_(model_.limits()),
      team_(team_width),
      executor_(loaded.backend->make_executor(team_, std::move(stop))) {
  limits_.chunks = std::min(limits_.chunks, batch_size);
  batch_.reserve(limits_.chunks);
}

void Replica::run_batch(WorkQueue& queue) {
  std::size_t reported = 0;
  try {
    while (encode_pass(queue)) {
    }
    if (batch_.empty()) return;
    for (std::vector<Word>& words : recognizer_->search()) {
      const Work& work = batch_[reported++];
      for (Word& word : words) work.chunk.times.place(word);
      work.input->finish_chunk(work.number, std::move(words));
    }
  } catch (...) {
    const Error error = naming_model(current_error(), model_name_);
    while (reported < batch_.size()) batch_[reported++].input->fail_part(error);
    recognizer_.reset();
  }
  batch_.clear();
  batch_rows_ = 0;
}

bool Replica::encode_pass(WorkQueue& queue) {
  const std::size_t first = batch_.size();
  const int row_limit = std::min(batch_rows_ + limits_.pass_rows, limits_.batch_rows);
  std::vector<std::span<const float>> chunks;
  while (std::ssize(batch_) < limits_.chunks) {
    std::optional<Work> work = queue.take(lane_, row_limit - batch_rows_);
    if (!work) break;
    batch_rows_ += work->rows;
    chunks.emplace_back(batch_.emplace_back(*std::move(work)).chunk.samples);
  }
  if (chunks.empty()) return false;
  if (!recognizer_) recognizer_ = model_.make_recognizer(*executor_);
  recognizer_->encode(chunks);
  for (Work& work : std::span(batch_).subspan(first)) work.chunk.samples = std::vector<float>();
  return true;
}

}  // namespace voxmill
