#include "lab/batch_check.h"
#include "lab/driver/commands.h"
#include "lab/driver/raw_samples.h"
#include "lab/driver/row_count.h"

namespace voxmill::driver {

// The engine's batches depend on timing, so this takes the clips through one replica's memory itself.
bool run_tokens(const Arguments& arguments) {
  const std::vector<std::vector<float>> clips = arguments.load_clips();
  RowCount count;
  const LoadedModel model = count.counting(arguments.load_model());
  ThreadTeam team;
  const std::unique_ptr<Executor> executor = model.backend->make_executor(team, {});

  for (const int size : arguments.batch_sizes_within(model.network->limits())) {
    std::vector<std::vector<float>> chunks;
    while (std::ssize(chunks) < size) chunks.insert(chunks.end(), clips.begin(), clips.end());
    double audio_seconds = 0;
    std::vector<std::vector<int>> tokens;
    for (Recognized& result : recognize(model.network->as<SpeechModel>(), *executor, chunks, {}, size)) {
      audio_seconds += seconds_of(chunks[result.ticket].size());
      tokens.push_back(std::move(result.tokens));
    }
    print_json_line(
        {{"batch_size", size}, {"audio_seconds", audio_seconds}, {"tokens", tokens}, {"graph_rows", count.take()}});
  }
  return true;
}

}  // namespace voxmill::driver
