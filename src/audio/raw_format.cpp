#include "audio/raw_format.h"

#include <algorithm>

#include "audio/resampler.h"
#include "base/ascii.h"
#include "base/error.h"

namespace voxmill {
namespace {

struct Encoding {
  std::string_view name;
  const char* demuxer;
  int usual_rate;  // zero if there is none
  bool is_fixed;   // at that rate, in one channel
};

constexpr Encoding kEncodings[] = {{"mulaw", "mulaw", 8000, false}, {"alaw", "alaw", 8000, false},
                                   {"linear16", "s16le", 0, false}, {"gsm", "gsm", 8000, true},
                                   {"g722", "g722", 16000, true},   {"g729", "g729", 8000, true},
                                   {kDialogic, "u8", 8000, false}};

const Encoding& encoding_named(std::string_view name) {
  const auto* found = std::ranges::find(kEncodings, name, &Encoding::name);
  if (found != std::end(kEncodings)) return *found;
  throw Error(ErrorCode::usage, "there is no encoding '{:.40}'; choose one of {}", name, raw_encoding_names());
}

}  // namespace

std::string raw_encoding_names() {
  std::string names;
  for (const Encoding& encoding : kEncodings) names.append(names.empty() ? "" : ", ").append(encoding.name);
  return names;
}

RawFormat completed(RawFormat format) {
  format.encoding = ascii_lower_case(format.encoding);
  const Encoding& encoding = encoding_named(format.encoding);
  if (format.sample_rate == 0) format.sample_rate = encoding.usual_rate;
  if (format.channels == 0) format.channels = 1;
  if (format.sample_rate < Resampler::kLowestRate || format.sample_rate > Resampler::kHighestRate) {
    throw Error(ErrorCode::usage, "{} needs a --sample-rate from {} to {} Hz, such as 8000", encoding.name,
                Resampler::kLowestRate, Resampler::kHighestRate);
  }
  if (encoding.is_fixed && (format.sample_rate != encoding.usual_rate || format.channels != 1)) {
    throw Error(ErrorCode::usage, "{} is always one channel at {} Hz", encoding.name, encoding.usual_rate);
  }
  if (encoding.name == kDialogic && format.channels != 1) throw Error(ErrorCode::usage, "vox is always one channel");
  return format;
}

const char* demuxer_for(const RawFormat& format) { return encoding_named(format.encoding).demuxer; }

}  // namespace voxmill
