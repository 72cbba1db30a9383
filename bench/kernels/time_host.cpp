// Takes files through the engine with a recogniser that takes no time, which leaves the host's own work.

#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <functional>
#include <latch>
#include <string>
#include <utility>

#include "audio/audio_input.h"
#include "base/cores.h"
#include "speech/engine.h"
#include "transcript/json_row.h"

namespace voxmill {
namespace {

// Its words fill each chunk, so that nothing is heard again. They spell out some of the samples.
class InstantRecognizer final : public Recognizer {
 public:
  void encode(std::span<const ChunkRequest> chunks) override {
    constexpr std::size_t kWordSamples = 6400;
    for (const ChunkRequest& chunk : chunks) {
      std::vector<Word>& words = done_.emplace_back(Recognized{chunk.ticket}).words;
      for (std::size_t at = 0; at + kWordSamples <= chunk.samples.size(); at += kWordSamples) {
        const double start = static_cast<double>(at) / SampleSource::kSampleRate;
        words.push_back(
            {fmt::format("w{:x}", std::hash<float>()(chunk.samples[at]) % 0xFFFFFF), start, start + 0.4, 1});
      }
    }
  }

  std::vector<Recognized> search() override { return std::exchange(done_, {}); }

 private:
  std::vector<Recognized> done_;
};

class InstantModel final : public SpeechModel {
 public:
  const Program& program() const override { return program_; }
  BatchLimits limits() const override { return {4096, 48000, 128, 128}; }
  std::vector<ChunkShape> shapes() const override { return {}; }
  int rows_for(std::size_t samples) const override { return static_cast<int>(samples / 1280); }
  bool detects_language() const override { return false; }
  bool takes_language() const override { return false; }
  RetryPolicy retry_policy() const override { return {.rounds = 0}; }
  void check(const RecognitionOptions& /*options*/) const override {}

  std::unique_ptr<Recognizer> make_recognizer(Executor& /*executor*/) const override {
    return std::make_unique<InstantRecognizer>();
  }

 private:
  Program program_;
};

bool time_files(std::span<char* const> paths) {
  // It passes for a GPU, so that the engine leaves the cores to its readers.
  LoadedModel model{.network = std::make_shared<InstantModel>(), .gpus = {"none"}};
  model.backend = load_on_host(model.network->program());
  std::vector<std::string> rows(paths.size());
  std::atomic<double> audio_seconds = 0;
  std::latch unfinished(std::ssize(paths));
  Engine engine(model, {.replicas = kReplicasPerGpu, .threads = 1});
  const double start = wall_seconds();
  for (std::size_t at = 0; at < paths.size(); ++at) {
    const AudioInput input{.path = paths[at], .readers = [&] { return engine.readers_for_each(); }};
    engine.submit([input] { return open_audio(input); }, {}, {.on_done = [&, at](const Outcome& outcome) {
                    if (const auto* transcript = std::get_if<Transcript>(&outcome)) {
                      audio_seconds += transcript->duration;
                      rows[at] = json_row({}, *transcript);
                    } else {
                      fmt::print(stderr, "{}: {}\n", paths[at], std::get<Error>(outcome).what());
                    }
                    unfinished.count_down();
                  }});
  }
  unfinished.wait();
  const double seconds = wall_seconds() - start;
  fmt::print(R"({{"seconds": {}, "audio_seconds": {}, "output": "{:x}"}}{})", seconds, audio_seconds.load(),
             std::hash<std::string>()(fmt::format("{}", fmt::join(rows, "\n"))), '\n');
  return std::ranges::count(rows, "") == 0;
}

}  // namespace
}  // namespace voxmill

int main(int count, char** words) {
  try {
    return voxmill::time_files({words + 1, words + count}) ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "time_host: %s\n", error.what());
  }
  return 2;
}
