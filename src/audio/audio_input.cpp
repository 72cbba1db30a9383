#include "audio/audio_input.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "audio/file_parts.h"
#include "audio/input_file.h"
#include "audio/playback.h"
#include "base/ascii.h"
#include "base/error.h"

namespace voxmill {
namespace {

constexpr double kForever = 1e9;     // seconds; counts of samples stay far from overflow
constexpr double kRangeSlack = 0.5;  // manifests round their times

std::int64_t samples_in(double seconds, std::string_view what) {
  if (!(seconds >= 0)) throw Error(ErrorCode::usage, "the {} is {}; it must be 0 or more", what, seconds);
  return std::llround(std::min(seconds, kForever) * SampleSource::kSampleRate);
}

// The range of a file that was asked for. Each channel that is heard apart decodes the file again, so memory stays
// flat.
class FileSource final : public SampleSource {
 public:
  FileSource(const AudioInput& input)
      : input_(input),
        file_(open_bytes(input)),
        offset_(samples_in(input.offset_seconds, "offset")),
        end_(offset_ + samples_in(input.length_seconds.value_or(kForever), "duration")),
        downmixes_{{input.options.track, input.options.keeps_channels_apart ? std::vector{0} : std::vector<int>()}} {
    if (!input.options.raw) input_.options.raw = raw_format_named_by(input.path.value_or("").native());
    play(downmixes_[0]);
    // A header may be wrong. Decoding shows that, and is far quicker than transcribing up to the limit.
    if (input.options.most_seconds && playback_->expected_seconds() > input.options.most_seconds) {
      playback_->survey(end_);
      play(downmixes_[0]);
    }
    expected_seconds_ = input.length_seconds;
    if (const std::optional<double> whole = playback_->expected_seconds()) {
      expected_seconds_ = std::clamp(*whole - input.offset_seconds, 0.0, input.length_seconds.value_or(kForever));
    }
    const std::vector<int> tracks = choose_tracks();
    if (tracks.size() > 1 || (playback_->most_channels() > 1 && !input.options.keeps_channels_apart)) {
      survey(tracks);
    } else if (start_ < offset_) {
      throw past_the_end(start_);
    }
  }

  int channels() const override {
    return input_.options.keeps_channels_apart && !is_surveyed_ ? playback_->most_channels()
                                                                : static_cast<int>(downmixes_.size());
  }

  void start_channel(int channel) override {
    earlier_warnings_ = warnings();
    while (std::ssize(downmixes_) < channels()) {
      downmixes_.push_back({input_.options.track, {static_cast<int>(downmixes_.size())}});
    }
    is_surveyed_ = true;
    play(downmixes_[channel]);
  }

  std::size_t read(std::span<float> samples) override {
    has_read_ = true;
    return playback_->read(samples, end_);
  }

  // Frames that are being paced must come in order.
  bool has_parts() const override { return file_.is_whole() && !input_.on_decoded && playback_->can_jump(); }
  std::unique_ptr<PartSource> open_parts() const override { return std::make_unique<FilePartSource>(stretch()); }

  std::int64_t skip_gap(int step) override { return playback_->skip_gap(step, end_ - playback_->position()); }

  double start_seconds() const override { return seconds_in(start_); }
  bool starts_late() const override { return input_.offset_seconds == 0 && start_ > 0; }
  std::optional<double> expected_seconds() const override { return expected_seconds_; }

  std::vector<Warning> warnings() const override {
    std::vector<Warning> warnings = earlier_warnings_;
    const auto add = [&](const Warning& warning) {
      if (std::ranges::count(warnings, warning.code, &Warning::code) == 0) warnings.push_back(warning);
    };
    std::ranges::for_each(playback_->warnings(), add);
    const double reached = seconds_in(std::max(playback_->position(), surveyed_until_));
    if (has_read_ && input_.length_seconds && reached < seconds_in(end_) - kRangeSlack) {
      add({.code = "truncated",
           .message =
               fmt::format("the audio ends at {:.1f} s, but the range runs to {:.1f} s", reached, seconds_in(end_)),
           .start = reached});
    }
    return warnings;
  }

 private:
  Error past_the_end(std::int64_t length) const {
    return {ErrorCode::bad_manifest_row, "the offset, {:.3f} s, is past the end of the audio, at {:.3f} s",
            input_.offset_seconds, seconds_in(length)};
  }

  Stretch stretch() const {
    const auto on_frame = [this](double start, double end) {
      if (const std::optional<double> most = input_.options.most_seconds; most && end > *most) {
        throw Error(ErrorCode::limit_exceeded, "is longer than the limit of {:.0f} minutes; split it", *most / 60);
      }
      if (input_.on_decoded) input_.on_decoded(end - start);
    };
    return {file_, input_.options.raw, playing_, offset_, end_, input_.length_seconds.has_value(), on_frame};
  }

  void play(const Downmix& downmix) {
    playing_ = downmix;
    has_read_ = false;
    playback_ = std::make_unique<Playback>(file_, input_.options.raw, downmix, stretch().on_frame);
    playback_->skip_to(offset_);
    start_ = playback_->position();
  }

  std::vector<int> choose_tracks() {
    if (input_.options.track > 0) return {input_.options.track};
    std::vector<int> heard;
    for (const auto& [number, why_unheard] : playback_->tracks()) {
      if (number > kMaxTracks) throw Error(ErrorCode::limit_exceeded, "has over {} audio tracks", kMaxTracks);
      if (why_unheard.empty()) {
        heard.push_back(number);
      } else {
        earlier_warnings_.push_back(
            {"unheard_track",
             fmt::format("audio track {0} {1}, and was not transcribed; --track {0} chooses it", number, why_unheard)});
      }
    }
    // A joined file may number its tracks otherwise.
    return heard.size() > 1 ? heard : std::vector{0};
  }

  // The track that was asked for is playing already. One of several that cannot be decoded does not fail the others.
  std::vector<Envelope> envelopes_of(int track) {
    try {
      if (track != input_.options.track) play({track});
    } catch (const Error& error) {
      if (error.code() != ErrorCode::not_audio) throw;
      earlier_warnings_.push_back({"unheard_track", fmt::format("audio track {} {}", track, error.what())});
      return {};
    }
    if (std::int64_t reached = 0; input_.readers && has_parts()) {
      if (auto envelopes = survey_in_parts(stretch(), expected_seconds_.value_or(0), input_.readers, reached)) {
        surveyed_until_ = std::max(surveyed_until_, reached);
        return *std::move(envelopes);
      }
    }
    std::vector<Envelope> envelopes = playback_->survey(end_);
    envelopes.resize(playback_->most_channels());
    return envelopes;
  }

  // Reads all of the range, to find out which channels hold the same.
  void survey(const std::vector<int>& tracks) {
    std::vector<Envelope> envelopes;
    std::vector<int> track_numbers;
    downmixes_.clear();
    for (const int track : tracks) {
      for (int channel = 0; Envelope & envelope : envelopes_of(track)) {
        envelopes.push_back(std::move(envelope));
        track_numbers.push_back(track);
        downmixes_.push_back({track, {channel++}});
      }
      surveyed_until_ = std::max(surveyed_until_, playback_->position());
      Container::check_channels(static_cast<int>(envelopes.size()));
    }
    if (surveyed_until_ < offset_) throw past_the_end(surveyed_until_);
    if (!input_.options.keeps_channels_apart) downmixes_ = merged(group_alike(envelopes, track_numbers));
    if (downmixes_.empty()) downmixes_.push_back({tracks[0]});
    is_surveyed_ = true;
    play(downmixes_[0]);
  }

  // Of tracks that hold the same, the first will do.
  std::vector<Downmix> merged(const std::vector<std::vector<int>>& groups) const {
    std::vector<Downmix> downmixes;
    for (const std::vector<int>& group : groups) {
      Downmix& downmix = downmixes.emplace_back(Downmix{downmixes_[group[0]].track});
      for (const int member : group) {
        if (downmixes_[member].track == downmix.track) downmix.channels.push_back(downmixes_[member].channels[0]);
      }
    }
    return downmixes;
  }

  AudioInput input_;
  InputFile file_;
  std::int64_t offset_;
  std::int64_t end_;
  std::vector<Downmix> downmixes_;  // one for each channel of the source
  bool is_surveyed_ = false;        // so that their number is final
  std::int64_t surveyed_until_ = 0;
  Downmix playing_;
  std::unique_ptr<Playback> playback_;
  bool has_read_ = false;  // and not left the channel to its parts

  std::int64_t start_ = 0;
  std::optional<double> expected_seconds_;
  std::vector<Warning> earlier_warnings_;
};

}  // namespace

InputFile open_bytes(const AudioInput& input) {
  if (input.bytes) return InputFile(input.bytes);
  if (input.file != nullptr) return InputFile(InputFile::share(input.file->get()));
  if (!input.url.empty()) throw Error(ErrorCode::unreadable, "only transcribe and eval fetch URLs; download the file");
  return InputFile(input.path ? InputFile::open(*input.path) : InputFile::share(STDIN_FILENO));
}

std::optional<RawFormat> raw_format_named_by(std::string_view name) {
  if (!ascii_lower_case(name).ends_with(fmt::format(".{}", kDialogic))) return std::nullopt;
  return completed({std::string(kDialogic)});
}

bool may_be_recording(const std::filesystem::path& path, const std::optional<RawFormat>& raw) {
  try {
    InputFile file(InputFile::open(path));
    return Decoder(file, raw, 0).next() != nullptr;
  } catch (const Error& error) {
    return error.code() == ErrorCode::unreadable || error.code() == ErrorCode::limit_exceeded;
  }
}

std::unique_ptr<SampleSource> open_audio(const AudioInput& input) { return std::make_unique<FileSource>(input); }

}  // namespace voxmill
