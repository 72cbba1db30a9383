#include "audio/recordings.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <csignal>
#include <numbers>
#include <random>
#include <thread>

#include "base/atomic_file.h"
#include "base/error.h"

namespace voxmill::test {
namespace {

std::string little_endian(std::size_t value, int bytes) {
  std::string text;
  for (int i = 0; i < bytes; ++i) text += static_cast<char>(value >> (8 * i));
  return text;
}

// Standard input is a pipe that carries `bytes`, for as long as this lives.
class PipedInput {
 public:
  explicit PipedInput(const std::string& bytes) {
    std::array<int, 2> ends{};
    if (::pipe(ends.data()) != 0) throw std::runtime_error("cannot make a pipe");
    const FileDescriptor read_end(ends[0]);
    ::dup2(read_end.get(), STDIN_FILENO);
    std::signal(SIGPIPE, SIG_IGN);
    writer_ = std::jthread([&bytes, write_end = FileDescriptor(ends[1])] {
      try {
        write_all(write_end.get(), bytes, "the pipe");
      } catch (const Error&) {
        return;  // the reader need not want it all
      }
    });
  }
  ~PipedInput() { ::dup2(saved_.get(), STDIN_FILENO); }

 private:
  FileDescriptor saved_{::dup(STDIN_FILENO)};
  std::jthread writer_;
};

}  // namespace

std::vector<std::int16_t> tune(double seconds, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<std::int16_t> samples(std::lround(seconds * kRate));
  double phase = 0;
  double step = 0;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    if (i % (kRate / 5) == 0) step = 2 * std::numbers::pi * static_cast<double>(300 + random() % 1200) / kRate;
    samples[i] = static_cast<std::int16_t>(9000 * std::sin(phase += step));
  }
  return samples;
}

std::vector<float> scaled(std::span<const std::int16_t> samples) {
  std::vector<float> floats;
  for (const std::int16_t sample : samples) floats.push_back(static_cast<float>(sample) / 32768);
  return floats;
}

std::string wav_bytes(std::span<const std::int16_t> samples, int channels, int rate) {
  const std::size_t frame_bytes = sizeof(std::int16_t) * channels;
  std::string bytes = "RIFF" + little_endian(36 + samples.size_bytes(), 4) + "WAVEfmt " + little_endian(16, 4) +
                      little_endian(1, 2) + little_endian(channels, 2) + little_endian(rate, 4) +
                      little_endian(rate * frame_bytes, 4) + little_endian(frame_bytes, 2) + little_endian(16, 2) +
                      "data" + little_endian(samples.size_bytes(), 4);
  for (const std::int16_t sample : samples) bytes += little_endian(static_cast<std::uint16_t>(sample), 2);
  return bytes;
}

std::filesystem::path run_ffmpeg(const TempFolder& folder, const std::string& arguments, const std::string& output) {
  const std::string command =
      fmt::format("cd '{}' && ffmpeg -v error -nostdin -y {} {}", folder.path().native(), arguments, output);
  if (std::system(command.c_str()) != 0) throw std::runtime_error("failed: " + command);
  return folder / output;
}

std::string Decoded::codes() const {
  std::string text;
  for (const Warning& warning : warnings) text += text.empty() ? warning.code : " " + warning.code;
  return text;
}

Decoded decode(const AudioInput& input, std::size_t read_size) {
  const std::unique_ptr<SampleSource> source = open_audio(input);
  Decoded decoded{.start_seconds = source->start_seconds()};
  std::vector<float> part(read_size);
  while (const std::size_t count = source->read(part)) {
    decoded.samples.insert(decoded.samples.end(), part.data(), part.data() + count);
  }
  decoded.warnings = source->warnings();
  return decoded;
}

Decoded decode_piped(const std::string& bytes) {
  const PipedInput input(bytes);
  return decode({});
}

double likeness(std::span<const float> a, std::span<const float> b) {
  double both = 0;
  double energy_a = 0;
  double energy_b = 0;
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    both += a[i] * b[i];
    energy_a += a[i] * a[i];
    energy_b += b[i] * b[i];
  }
  return both / std::sqrt(energy_a * energy_b);
}

}  // namespace voxmill::test
