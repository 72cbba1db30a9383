#include <atomic>
#include <future>
#include <thread>

#include "audio/raw_format.h"
#include "capi/open_model.h"

namespace voxmill::test {
namespace {

using testing::HasSubstr;

TEST_F(CApi, AFileItsBytesAndItsSamplesGiveOneText) {
  const std::string wav = float_wav_of(talk.data(), talk.size(), 1, 16000);
  voxmill_task* of_file = nullptr;
  voxmill_task* of_bytes = nullptr;
  ASSERT_EQ(voxmill_submit_file(engine, folder().write("a.wav", wav).c_str(), nullptr, nullptr, nullptr, &of_file), 0);
  ASSERT_EQ(voxmill_submit_bytes(engine, wav.data(), wav.size(), nullptr, nullptr, nullptr, &of_bytes), 0);
  const std::string subtitles = text_from(submit(talk), "vtt");
  EXPECT_THAT(subtitles, HasSubstr(" --> "));
  EXPECT_EQ(text_from(of_file, "vtt"), subtitles);
  EXPECT_EQ(text_from(of_bytes, "vtt"), subtitles);
  EXPECT_EQ(text_from(submit({})), "\n");
}

TEST_F(CApi, WordsOutliveTheEngineAndOptionsTheirHandle) {
  voxmill_task* plain = submit(talk);
  const voxmill_transcript* before = nullptr;
  ASSERT_EQ(voxmill_task_wait(plain, -1), VOXMILL_OK);
  ASSERT_EQ(voxmill_task_transcript(plain, &before), VOXMILL_OK);
  ASSERT_GT(before->word_count, 0U);

  voxmill_options* options = options_of({});
  voxmill_options_add_replacement(options, before->words[0]->text, "Replaced");
  voxmill_task* replaced = submit(talk, options);
  voxmill_options_close(options);
  EXPECT_THAT(text_from(replaced), testing::StartsWith("Replaced"));

  ASSERT_EQ(voxmill_engine_close(engine), VOXMILL_OK);
  std::string joined;
  for (std::size_t at = 0; at < before->word_count; ++at) joined += std::string(" ") + before->words[at]->text;
  EXPECT_EQ(joined.substr(1), before->text);
  EXPECT_EQ(before->duration, 1);
  EXPECT_LT(before->words[0]->start, before->words[0]->end);
}

TEST_F(CApi, BadAudioFailsItsOwnTask) {
  const auto outcome_of = [&](const std::string& bytes) {
    voxmill_task* task = nullptr;
    voxmill_submit_bytes(engine, bytes.data(), bytes.size(), nullptr, nullptr, nullptr, &task);
    return said(voxmill_task_wait(task, -1));
  };
  voxmill_task* good = submit(talk);
  voxmill_task* missing = nullptr;
  voxmill_submit_file(engine, "no.wav", nullptr, nullptr, nullptr, &missing);
  EXPECT_EQ(said(voxmill_task_wait(missing, -1)), "not_found: no.wav: No such file or directory; check the path");
  const char* text = "";
  EXPECT_EQ(voxmill_task_render(missing, "txt", &text), VOXMILL_NOT_FOUND);
  EXPECT_EQ(text, nullptr);
  EXPECT_THAT(outcome_of(""), HasSubstr("empty_file: the recording: "));
  EXPECT_THAT(outcome_of("a few plain words"), HasSubstr("not_audio: "));
  EXPECT_NE(text_from(good), "\n");
}

TEST_F(CApi, ACallbackCannotWaitForAnUnfinishedTask) {
  struct Heard {
    voxmill_task* unfinished;
    std::promise<std::string> result;
  } heard{submit(Sound().talk(600).samples)};
  voxmill_task* empty = nullptr;
  voxmill_submit_bytes(
      engine, "", 0, nullptr,
      [](voxmill_task*, voxmill_status, void* context) {
        Heard& to = *static_cast<Heard*>(context);
        to.result.set_value(said(voxmill_task_wait(to.unfinished, 0.01)));
      },
      &heard, &empty);
  EXPECT_THAT(heard.result.get_future().get(), HasSubstr("a callback cannot wait"));
  voxmill_engine_close(engine);
  voxmill_task_close(empty);
}

TEST_F(CApi, ACallbackMayReadButNotCloseTheEngine) {
  struct Heard {
    voxmill_engine* engine;
    std::promise<std::vector<std::string>> results;
  } heard{engine};
  submit(
      talk, nullptr,
      [](voxmill_task* task, voxmill_status status, void* context) {
        Heard& to = *static_cast<Heard*>(context);
        to.results.set_value({said(status), text_from(task), said(voxmill_engine_close(to.engine))});
      },
      &heard);
  const std::vector<std::string> results = heard.results.get_future().get();
  EXPECT_THAT(results, testing::ElementsAre("ok: ", text_from(submit(talk)), HasSubstr("a callback cannot close")));
  voxmill_engine_close(engine);  // the callback has then let go of `heard`
}

TEST_F(CApi, CancellingEndsATaskAtOnceAndSparesTheOthers) {
  const std::vector<float> long_talk = Sound().talk(600).samples;
  voxmill_task* cancelled = submit(long_talk);
  voxmill_task* kept = submit(talk);
  EXPECT_EQ(voxmill_task_wait(cancelled, 0), VOXMILL_PENDING);
  EXPECT_EQ(voxmill_task_cancel(cancelled), VOXMILL_OK);
  EXPECT_EQ(voxmill_task_wait(cancelled, 0), VOXMILL_CANCELLED);
  EXPECT_EQ(voxmill_task_wait(kept, -1), VOXMILL_OK);
  EXPECT_EQ(voxmill_task_cancel(kept), VOXMILL_OK);
  EXPECT_NE(text_from(kept), "\n");
}

TEST_F(CApi, EachAcceptedTaskIsCalledBackOnceWhateverOtherThreadsClose) {
  std::atomic<int> accepted = 0;
  std::atomic<int> calls = 0;
  const voxmill_on_done count = [](voxmill_task*, voxmill_status, void* sum) {
    ++*static_cast<std::atomic<int>*>(sum);
  };
  const voxmill_options* options = options_of({{"keyterm", "Eliquis"}});
  const auto submit_until_closed = [&](unsigned seed) {
    std::minstd_rand random(seed);
    voxmill_task* task = nullptr;
    while (voxmill_submit_samples(engine, talk.data(), 4000, 1, 16000, options, count, &calls, &task) == VOXMILL_OK) {
      ++accepted;
      if (random() % 3 == 0) voxmill_task_cancel(task);
      voxmill_task_wait(task, random() % 2 == 0 ? -1 : 0);
      if (random() % 2 == 0) voxmill_task_close(task);
    }
  };
  std::vector<std::jthread> threads;
  for (unsigned seed = 1; seed <= 4; ++seed) threads.emplace_back(submit_until_closed, seed);
  while (accepted < 60) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  EXPECT_EQ(voxmill_engine_close(engine), VOXMILL_OK);
  const int calls_at_closing = calls;
  threads.clear();
  EXPECT_EQ(calls_at_closing, accepted);
}

TEST_F(CApi, OpeningReportsItsStepsAndCanBeCancelled) {
  write_tiny_checkpoint(folder() / "new", "ctc");
  std::string first_step;
  const voxmill_on_progress cancel = [](const char* step, uint64_t, uint64_t, void* first) {
    *static_cast<std::string*>(first) = step;
    return 1;
  };
  voxmill_engine* other = engine;
  EXPECT_EQ(voxmill_engine_open((folder() / "new").c_str(), nullptr, cancel, &first_step, &other), VOXMILL_CANCELLED);
  EXPECT_EQ(other, nullptr);
  EXPECT_EQ(first_step, "reading the checkpoint");
}

}  // namespace
}  // namespace voxmill::test
