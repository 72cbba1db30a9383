#include "lab/driver/raw_samples.h"

#include <algorithm>
#include <fstream>

#include "base/error.h"
#include "models/speech_model.h"

namespace voxmill::driver {
namespace {

class RawFile final : public SampleSource {
 public:
  explicit RawFile(const std::string& path) : file_(path, std::ios::binary) {}

  std::size_t read(std::span<float> samples) override {
    file_.read(reinterpret_cast<char*>(samples.data()), std::ssize(std::as_bytes(samples)));
    if (file_.fail() && !file_.eof()) throw Error(ErrorCode::unreadable, "it cannot be read");
    return file_.gcount() / sizeof(float);
  }

 private:
  std::ifstream file_;
};

class SamplesInMemory final : public SampleSource {
 public:
  explicit SamplesInMemory(std::span<const float> samples) : unread_(samples) {}

  std::size_t read(std::span<float> samples) override {
    const std::size_t count = std::min(samples.size(), unread_.size());
    std::copy_n(unread_.begin(), count, samples.begin());
    unread_ = unread_.subspan(count);
    return count;
  }

 private:
  std::span<const float> unread_;
};

}  // namespace

std::unique_ptr<SampleSource> open_raw_file(const std::string& path) { return std::make_unique<RawFile>(path); }

std::unique_ptr<SampleSource> open_samples(std::span<const float> samples) {
  return std::make_unique<SamplesInMemory>(samples);
}

std::vector<float> read_clip(const std::string& path) {
  std::vector<float> samples(kMaxChunkSamples + 1);
  try {
    samples.resize(RawFile(path).read(samples));
  } catch (const Error& error) {
    throw Error(error.code(), "{}: {}", path, error.what());
  }
  if (seconds_of(samples.size()) < 0.1 || samples.size() > kMaxChunkSamples) {
    throw Error(ErrorCode::usage, "{}: a clip must last from 0.1 s to 30 s", path);
  }
  return samples;
}

}  // namespace voxmill::driver
