// Which channels and tracks are heard as one, and which apart.

#include <gmock/gmock.h>

#include "audio/recordings.h"
#include "support/errors.h"

namespace voxmill::test {
namespace {

class Voices : public testing::Test {
 protected:
  // Two tunes that swell and fade as talk does, each at its own pace, and a steady noise.
  Voices() {
    for (const unsigned seed : {1, 2}) {
      std::vector<std::int16_t> pcm = tune(4, seed);
      for (std::size_t at = 0; at < pcm.size(); ++at) {
        if (at / (kRate / (1 + seed)) % 2 == 1) pcm[at] /= 100;
      }
      folder.write(seed == 1 ? "a.wav" : "b.wav", wav_bytes(pcm));
      (seed == 1 ? a : b) = scaled(pcm);
    }
  }

  std::filesystem::path made(const std::string& arguments, const std::string& name) const {
    return run_ffmpeg(folder, "-i a.wav -i b.wav " + arguments, name);
  }

  static std::vector<std::vector<float>> channels_of(const AudioInput& input) {
    const std::unique_ptr<SampleSource> source = open_audio(input);
    std::vector<std::vector<float>> channels;
    for (int channel = 0; channel < source->channels(); ++channel) {
      if (channel > 0) source->start_channel(channel);
      std::vector<float>& samples = channels.emplace_back(std::size_t{5} * kRate);
      samples.resize(source->read(samples));
    }
    return channels;
  }

  TempFolder folder;
  std::vector<float> a, b;
};

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

TEST_F(Voices, OnTwoChannelsAreHeardApartHoweverFaintOneIs) {
  EXPECT_TRUE(channels_of({made("-filter_complex amerge", "two.wav")}) == (std::vector{a, b}));
  EXPECT_THAT(channels_of({made("-filter_complex 'amerge,pan=stereo|c0=c0|c1=0.02*c1'", "faint.wav")}), SizeIs(2));
}

TEST_F(Voices, InAStereoMixAreHeardOnce) {
  for (const char* mix : {"pan=stereo|c0=0.6*c0+0.3*c1|c1=0.3*c0+0.6*c1", "pan=stereo|c0=c0|c1=0.2*c0,adelay=0|3",
                          "pan=stereo|c0=0*c0|c1=c0"}) {
    const auto file = made("-y -filter_complex 'amerge," + std::string(mix) + "'", "mix.wav");
    EXPECT_THAT(channels_of({file}), SizeIs(1)) << mix;
  }
}

TEST_F(Voices, InTheCentreOfSurroundSoundOutweighTheCorners) {
  const char* mix = "-filter_complex 'amerge,pan=5.1|FC=0.4*c0|FL=c1|FR=c1|BL=c1|BR=c1'";
  const auto channels = channels_of({made(mix, "surround.wav")});
  ASSERT_THAT(channels, SizeIs(2));
  EXPECT_GT(likeness(channels[1], a), 0.999);
}

TEST_F(Voices, OnTwoTracksAreBothHeardUnlessTheyAreTheSameOrOneIsSilent) {
  const auto two = made("-map 0 -map 1 -c flac", "two.mka");
  EXPECT_TRUE(channels_of({two}) == (std::vector{a, b}));
  EXPECT_TRUE(channels_of({.path = two, .options = {.keeps_channels_apart = true}}) == (std::vector{a, b}));
  EXPECT_TRUE(channels_of({made("-map 0 -map 0 -c flac", "twins.mka")}) == std::vector<std::vector<float>>{a});
  EXPECT_TRUE(channels_of({made("-map 0 -map 1 -filter:0 volume=0 -c flac", "one.mka")}) ==
              std::vector<std::vector<float>>{b});
  EXPECT_THAT(channels_of({made("-map 0 -map 1", "two.ts")}), SizeIs(2));
}

TEST_F(Voices, InAnotherLanguageAreNamedAndMayBeChosen) {
  const auto film = made(
      "-map 0 -map 1 -c flac -metadata:s:0 language=eng -metadata:s:1 language=deu "
      "-disposition:0 0 -disposition:1 default",
      "film.mka");
  EXPECT_TRUE(channels_of({film}) == std::vector<std::vector<float>>{b});
  EXPECT_THAT(decode({film}).warnings, ElementsAre(testing::Field(&Warning::message, testing::HasSubstr("--track 1"))));
  const Decoded chosen = decode({.path = film, .options = {.track = 1}});
  EXPECT_EQ(chosen.samples, a);
  EXPECT_THAT(chosen.warnings, IsEmpty());
  EXPECT_THAT([&] { decode({.path = film, .options = {.track = 3}}); }, FailsWith(ErrorCode::not_audio, "it has 2"));
}

TEST_F(Voices, OfARangeAreThoseOfThatRange) {
  const auto two = made("-filter_complex amerge", "two.wav");
  EXPECT_THAT(channels_of({two, 1, 2}), ElementsAre(SizeIs(2 * kRate), SizeIs(2 * kRate)));
  EXPECT_THAT([&] { decode({two, 5}); }, FailsWith(ErrorCode::bad_manifest_row, "past the end"));
}

}  // namespace
}  // namespace voxmill::test
