#include "audio/resampler.h"

#include <cstdint>

#include "base/error.h"

namespace voxmill {
namespace {

int checked(int status) {
  if (status < 0) throw Error(ErrorCode::internal, "cannot be resampled: {}", ffmpeg::describe(status));
  return status;
}

ffmpeg::Owned<SwrContext> make_filter(int rate, int target) {
  AVChannelLayout mono{};
  av_channel_layout_default(&mono, 1);
  SwrContext* allocated = nullptr;
  checked(
      swr_alloc_set_opts2(&allocated, &mono, AV_SAMPLE_FMT_FLTP, target, &mono, AV_SAMPLE_FMT_FLTP, rate, 0, nullptr));
  auto filter = ffmpeg::own(allocated);
  checked(swr_init(filter.get()));
  return filter;
}

}  // namespace

void Resampler::check_rate(int rate) {
  if (rate >= kLowestRate && rate <= kHighestRate) return;
  throw Error(ErrorCode::limit_exceeded, "has a sample rate of {} Hz; the limits are {} and {} Hz", rate, kLowestRate,
              kHighestRate);
}

void Resampler::convert(std::span<const float> samples, int rate, std::vector<float>& output) {
  if (samples.empty()) return;
  if (rate != rate_) {
    finish(output);
    if (rate != target_) filter_ = make_filter(rate, target_);
    rate_ = rate;
  }
  if (filter_) {
    run(samples, output);
  } else {
    output.insert(output.end(), samples.begin(), samples.end());
  }
}

void Resampler::finish(std::vector<float>& output) {
  if (filter_) run({}, output);
  filter_.reset();
  rate_ = 0;
}

// No samples drains the filter.
void Resampler::run(std::span<const float> samples, std::vector<float>& output) {
  const auto count = static_cast<int>(samples.size());
  const int room = checked(swr_get_out_samples(filter_.get(), count));
  const std::size_t kept = output.size();
  output.resize(kept + room);
  const auto* from = reinterpret_cast<const std::uint8_t*>(samples.data());
  auto* to = reinterpret_cast<std::uint8_t*>(output.data() + kept);
  output.resize(kept + checked(swr_convert(filter_.get(), &to, room, count > 0 ? &from : nullptr, count)));
}

}  // namespace voxmill
