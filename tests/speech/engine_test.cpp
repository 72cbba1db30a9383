#include "speech/engine.h"

#include <future>

#include "speech/text_labeller.h"
#include "support/errors.h"
#include "support/sounds.h"
#include "support/temp_folder.h"
#include "support/tiny_checkpoint.h"

namespace voxmill {
namespace {

using test::Sound;

enum class Ending { clean, error, never };

class MemorySource final : public SampleSource {
 public:
  MemorySource(std::span<const float> samples, Ending ending) : all_(samples), left_(samples), ending_(ending) {}

  std::size_t read(std::span<float> samples) override {
    if (left_.empty() && ending_ == Ending::error) throw Error(ErrorCode::unreadable, "the disk failed");
    if (left_.empty() && ending_ == Ending::never) left_ = all_;
    const std::size_t count = std::min(samples.size(), left_.size());
    std::ranges::copy(left_.first(count), samples.begin());
    left_ = left_.subspan(count);
    return count;
  }

 private:
  std::span<const float> all_;
  std::span<const float> left_;
  Ending ending_;
};

// A second outcome for one input would throw on the engine's thread, and so end the test.
std::future<Outcome> submit(Engine& engine, const Sound& sound, Ending ending = Ending::clean,
                            std::function<void(const InputProgress&)> on_progress = {}, const Intake& intake = {}) {
  const auto promise = std::make_shared<std::promise<Outcome>>();
  std::future<Outcome> future = promise->get_future();
  engine.submit([&sound, ending] { return std::make_unique<MemorySource>(sound.samples, ending); }, {},
                {std::move(on_progress), [promise](Outcome outcome) { promise->set_value(std::move(outcome)); }},
                intake);
  return future;
}

std::vector<Word> words_of(std::future<Outcome> outcome) { return std::get<Transcript>(outcome.get()).words; }

class EngineTest : public testing::Test {
 protected:
  EngineTest() {
    test::write_tiny_checkpoint(folder_.path());
    compile_checkpoint(folder_.path(), {"tiny", "1"}, folder_ / "compiled", {});
  }

  LoadedModel model() const { return load_compiled(folder_ / "compiled"); }

  test::TempFolder folder_;
};

TEST_F(EngineTest, WordsDependOnNoOptionAndNoNeighbour) {
  std::vector<Sound> sounds = {Sound(0.001F).talk(25).pause(4).talk(12), Sound()};
  for (unsigned seed = 1; seed <= 12; ++seed) sounds.push_back(Sound(0.001F, seed).talk(0.013 * seed * seed));
  std::vector<std::vector<Word>> alone;
  {
    Engine engine(model(), {1, 1, 1});
    for (const Sound& sound : sounds) alone.push_back(words_of(submit(engine, sound)));
  }
  ASSERT_GT(alone[0].back().start, 35);
  for (const EngineOptions options : {EngineOptions{1, 1, 128}, {1, 2, 7}, {8, 1, 3}, {}}) {
    Engine engine(model(), options);
    std::vector<std::future<Outcome>> outcomes(sounds.size());
    std::ranges::transform(sounds, outcomes.begin(), [&](const Sound& sound) { return submit(engine, sound); });
    for (std::size_t index = 0; index < sounds.size(); ++index) {
      EXPECT_TRUE(words_of(std::move(outcomes[index])) == alone[index]) << index;
    }
  }
}

TEST_F(EngineTest, AnInputThatFailsMidwayLeavesTheOthersWhole) {
  const Sound longer = Sound(0.001F).talk(40);
  const Sound shorter = Sound(0.001F).talk(2);
  Engine engine(model(), {});
  const std::vector<Word> expected = words_of(submit(engine, shorter));
  std::future<Outcome> failed = submit(engine, longer, Ending::error);
  EXPECT_TRUE(words_of(submit(engine, shorter)) == expected);
  EXPECT_EQ(std::get<Error>(failed.get()).code(), ErrorCode::unreadable);
}

TEST_F(EngineTest, ClosingCancelsEveryUnfinishedInputOnce) {
  const Sound sound = Sound(0.001F).talk(2);
  std::vector<std::future<Outcome>> outcomes(20);
  std::atomic<bool> is_running = false;
  const auto notice = [&](const InputProgress& progress) {
    if (progress.done_seconds > 0) is_running = true;
    is_running.notify_all();
  };
  {
    Engine engine(model(), {});
    std::ranges::generate(outcomes, [&] { return submit(engine, sound, Ending::never, notice); });
    is_running.wait(false);
  }
  for (std::future<Outcome>& outcome : outcomes) EXPECT_EQ(std::get<Error>(outcome.get()).code(), ErrorCode::cancelled);
}

TEST_F(EngineTest, ACallerIsServedWhileEndlessInputsHoldEveryReaderAndCanGiveUp) {
  const Sound sound = Sound(0.001F).talk(2);
  Engine engine(model(), {1, 1, 2});
  const std::vector<Word> expected = words_of(submit(engine, sound));
  for (int reader = 0; reader < 2; ++reader) submit(engine, sound, Ending::never);
  const auto call = [&](Ending ending, const std::stop_token& stop) {
    return submit(engine, sound, ending, {}, {Intake::Way::read_here, true, 0, stop}).get();
  };
  std::stop_source hung_up;
  std::future<Outcome> endless = std::async(std::launch::async, call, Ending::never, hung_up.get_token());
  EXPECT_TRUE(std::get<Transcript>(call(Ending::clean, {})).words == expected);
  hung_up.request_stop();
  EXPECT_EQ(std::get<Error>(endless.get()).code(), ErrorCode::cancelled);
}

TEST_F(EngineTest, ModelsThatShareAPoolTakeTurnsAndOneMayCloseAlone) {
  const Sound sound = Sound(0.001F).talk(2);
  auto first = std::make_unique<Engine>(model(), EngineOptions{1, 1, 2});
  Engine second(model(), {}, first->pool());
  const std::vector<Word> expected = words_of(submit(*first, sound));
  std::future<Outcome> endless = submit(*first, sound, Ending::never);
  for (int round = 0; round < 3; ++round) EXPECT_TRUE(words_of(submit(second, sound)) == expected);
  first.reset();
  EXPECT_EQ(std::get<Error>(endless.get()).code(), ErrorCode::cancelled);
  EXPECT_TRUE(words_of(submit(second, sound)) == expected);
  EXPECT_EQ(second.load().replicas, 1);
}

TEST_F(EngineTest, PiecesGetTheSameEmbeddingsOnTheEnginesPoolAndOnTheirOwn) {
  test::write_tiny_campplus(folder_ / "campplus");
  compile_checkpoint(folder_ / "campplus", {"campplus", "1"}, folder_ / "speakers", {});
  const Sound sound = Sound(0.001F).talk(3);
  const auto pieces_with = [&](const EngineOptions& options, bool shares_pool) {
    std::promise<Outcome> outcome;
    std::optional<SpeakerEncoder> encoder;
    Engine engine(model(), options);
    encoder.emplace(load_compiled(folder_ / "speakers"), shares_pool ? engine.pool() : nullptr);
    std::future<Outcome> awaited = outcome.get_future();
    engine.submit([&] { return std::make_unique<MemorySource>(sound.samples, Ending::clean); }, {},
                  {.on_done = [&](Outcome done) { outcome.set_value(std::move(done)); }}, {},
                  [&]() -> SpeakerEncoder& { return *encoder; });
    return std::get<Transcript>(awaited.get()).pieces;
  };
  const std::vector<SpeechPiece> pieces = pieces_with({1, 1, 1}, true);
  ASSERT_GT(pieces.size(), 1U);
  EXPECT_EQ(pieces.back().embedding.size(), 192U);
  EXPECT_TRUE(pieces_with({3, 1, 8}, true) == pieces);
  EXPECT_TRUE(pieces_with({2, 1, 8}, false) == pieces);
}

TEST_F(EngineTest, APassLabelsTextOnTheSameReplicasWhileAudioIsTranscribed) {
  test::write_tiny_bert(folder_ / "bert");
  compile_checkpoint(folder_ / "bert", {"bert", "1"}, folder_ / "labeller", {});
  const LoadedModel bert = load_compiled(folder_ / "labeller");
  std::string text;
  while (text.size() < 900) text += "Annie's dog. ";
  std::vector<TextToken> expected;
  ThreadTeam team;
  const auto& classifier = bert.network->as<TokenClassifier>();
  for (TextChunk& chunk : classifier.chunks_of(text)) {
    classifier.classify(std::array{&chunk}, *bert.backend->make_executor(team, {}));
    expected.insert(expected.end(), chunk.begin(), chunk.end());
  }
  ASSERT_GT(std::ssize(expected), 3 * classifier.limits().pass_rows);

  const Sound sound = Sound(0.001F).talk(2);
  std::vector<TextToken> found;
  std::promise<Outcome> outcome;
  Engine engine(model(), {1, 1, 2});
  TextLabeller labeller(engine.pool(), bert);
  submit(engine, sound, Ending::never);
  const Pass pass = [&](const Transcript& transcript, const std::function<void(Outcome)>& next) {
    labeller.label(text, [&found, transcript, next](const TextLabeller::Labels& labels) {
      found = std::get<0>(labels);
      next(transcript);
    });
  };
  std::future<Outcome> awaited = outcome.get_future();
  engine.submit([&] { return std::make_unique<MemorySource>(sound.samples, Ending::clean); }, {},
                after(pass, {.on_done = [&](Outcome done) { outcome.set_value(std::move(done)); }}),
                {Intake::Way::read_here});
  EXPECT_FALSE(words_of(std::move(awaited)).empty());
  EXPECT_TRUE(found == expected);
  EXPECT_THAT([&] { Engine(bert, {}); }, test::FailsWith(ErrorCode::unsupported, "needs a speech model"));
}

TEST_F(EngineTest, RefusesACompiledModelOfALaterFormat) {
  std::string bytes = test::read_file(folder_ / "compiled");
  const std::string key = R"("format_version":")";
  bytes.at(bytes.find(key) + key.size()) = '9';
  folder_.write("compiled", bytes);
  EXPECT_THAT([&] { model(); }, test::FailsWith(ErrorCode::bad_model, "format version 9"));
}

}  // namespace
}  // namespace voxmill
