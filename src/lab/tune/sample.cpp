#include "lab/tune/sample.h"

#include <algorithm>

namespace voxmill {
namespace {

class Beginning final : public SampleSource {
 public:
  Beginning(std::unique_ptr<SampleSource> whole, std::size_t samples) : whole_(std::move(whole)), length_(samples) {}

  std::size_t read(std::span<float> samples) override {
    const std::size_t count = left_ > 0 ? whole_->read(samples.first(std::min(left_, samples.size()))) : 0;
    left_ -= count;
    return count;
  }

  int channels() const override { return whole_->channels(); }

  void start_channel(int channel) override {
    whole_->start_channel(channel);
    left_ = length_;
  }

 private:
  std::unique_ptr<SampleSource> whole_;
  std::size_t length_;
  std::size_t left_ = length_;
};

int samples_in(const TrialInput& input) {
  const std::unique_ptr<SampleSource> source = input.open();
  std::vector<float> block(SampleSource::kSampleRate);
  std::size_t total = 0;
  while (const std::size_t count = source->read(block)) total += count;
  return static_cast<int>(total);
}

}  // namespace

Sample take_sample(std::vector<TrialInput>& inputs, double audio_seconds, int chunks,
                   std::vector<std::string>& failures, int piece_chunks) {
  Sample sample;
  for (std::size_t next = 0; !inputs.empty() && sample.audio_seconds < audio_seconds && sample.chunks < chunks;) {
    next %= inputs.size();
    const double wanted = (audio_seconds - sample.audio_seconds) * SampleSource::kSampleRate;
    const double most_chunks = std::min(chunks - sample.chunks, piece_chunks);
    const auto most =
        static_cast<std::size_t>(std::clamp(wanted / kMaxChunkSamples, 1.0, most_chunks) * kMaxChunkSamples);
    TrialInput piece = inputs[next];
    piece.open = [open = inputs[next].open, most] { return std::make_unique<Beginning>(open(), most); };
    try {
      const int samples = samples_in(piece);
      sample.audio_seconds += static_cast<double>(samples) / SampleSource::kSampleRate;
      sample.chunks += std::max(1, divide_up(samples, kMaxChunkSamples));
      sample.inputs.push_back(std::move(piece));
      ++next;
    } catch (const Error& error) {
      failures.push_back(fmt::format("{}: {}", piece.label, error.what()));
      inputs.erase(inputs.begin() + static_cast<std::ptrdiff_t>(next));
    }
  }
  return sample;
}

}  // namespace voxmill
