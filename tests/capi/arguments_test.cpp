#include <sys/wait.h>
#include <unistd.h>

#include <cmath>

#include "capi/open_model.h"
#include "transcriber/options.h"

namespace voxmill::test {
namespace {

using testing::Each;
using testing::StartsWith;

template <typename Handle>
Handle* posing_as(void* other) {
  return static_cast<Handle*>(other);
}

TEST_F(CApi, EveryOptionOfTheTableCanBeSet) {
  voxmill_options* options = options_of({});
  for (const Option& option : option_table()) {
    if (!option.set) continue;
    const std::string value = option.argument.empty() ? "true" : option.argument == "N" ? "2" : option.argument;
    EXPECT_EQ(voxmill_options_set(options, option.name.c_str(), value.c_str()), VOXMILL_OK) << option.name;
  }
  voxmill_options_close(options);
}

TEST_F(CApi, NullClosedAndForeignHandlesAreRefusedByEveryFunction) {
  voxmill_options* closed_options = options_of({});
  voxmill_task* closed_task = submit(talk);
  voxmill_engine* closed_engine = nullptr;
  ASSERT_EQ(voxmill_engine_open(model().c_str(), nullptr, nullptr, nullptr, &closed_engine), VOXMILL_OK);
  EXPECT_THAT((std::vector{voxmill_options_close(closed_options), voxmill_task_close(closed_task),
                           voxmill_engine_close(closed_engine)}),
              Each(VOXMILL_OK));

  voxmill_options* open_options = options_of({});
  voxmill_task* task = nullptr;
  const voxmill_transcript* transcript = nullptr;
  const char* text = nullptr;
  std::vector<voxmill_status> statuses;
  for (voxmill_options* bad :
       {posing_as<voxmill_options>(nullptr), closed_options, posing_as<voxmill_options>(engine)}) {
    statuses.insert(statuses.end(), {voxmill_options_set(bad, "numerals", "true"),
                                     voxmill_options_add_replacement(bad, "a", "b"), voxmill_options_close(bad)});
  }
  statuses.push_back(voxmill_submit_file(engine, "a.wav", closed_options, nullptr, nullptr, &task));
  statuses.push_back(voxmill_engine_open(nullptr, closed_options, nullptr, nullptr, &closed_engine));
  for (voxmill_engine* bad :
       {closed_engine, posing_as<voxmill_engine>(open_options), posing_as<voxmill_engine>(&text)}) {
    statuses.insert(statuses.end(),
                    {voxmill_submit_file(bad, "a.wav", nullptr, nullptr, nullptr, &task),
                     voxmill_submit_bytes(bad, "RIFF", 4, nullptr, nullptr, nullptr, &task),
                     voxmill_submit_samples(bad, talk.data(), 9, 1, 8000, nullptr, nullptr, nullptr, &task),
                     voxmill_engine_close(bad)});
  }
  for (voxmill_task* bad : {posing_as<voxmill_task>(nullptr), closed_task, posing_as<voxmill_task>(engine)}) {
    statuses.insert(statuses.end(),
                    {voxmill_task_wait(bad, -1), voxmill_task_cancel(bad), voxmill_task_close(bad),
                     voxmill_task_transcript(bad, &transcript), voxmill_task_render(bad, "txt", &text)});
  }
  EXPECT_THAT(statuses, Each(VOXMILL_USAGE));
  EXPECT_EQ(said(voxmill_task_wait(closed_task, 0)), "usage: the task is closed, or was never open");
  EXPECT_NE(text_from(submit(talk, open_options)), "\n");
}

TEST_F(CApi, NullAndWrongArgumentsAreNamed) {
  voxmill_options* options = options_of({});
  voxmill_task* done = submit(talk);
  voxmill_task* task = done;
  const char* text = nullptr;
  const auto samples = [&](const float* first, std::size_t frames, int channels, int rate) {
    return said(voxmill_submit_samples(engine, first, frames, channels, rate, nullptr, nullptr, nullptr, &task));
  };
  const std::vector<std::pair<std::string, const char*>> refusals = {
      {said(voxmill_options_open(nullptr)), "usage: the place for the options is null"},
      {said(voxmill_options_set(options, nullptr, "1")), "usage: the name is null"},
      {said(voxmill_options_set(options, "threads", nullptr)), "usage: the value is null"},
      {said(voxmill_options_set(options, "summarize", "true")), "usage: there is no option 'summarize'"},
      {said(voxmill_options_set(options, "threads", "2x")), "usage: threads must be a whole number from 1 to 256"},
      {said(voxmill_options_set(options, "numerals", "1")), "usage: numerals must be true or false"},
      {said(voxmill_options_set(options, "redact", "phi")), "usage: voxmill cannot redact 'phi'"},
      {said(voxmill_options_set(options, "channel_name", "a\nb")), "usage: 'a\nb' is not a name"},
      {said(voxmill_options_add_replacement(options, "a", nullptr)), "usage: the replacement is null"},
      {said(voxmill_engine_open(nullptr, nullptr, nullptr, nullptr, nullptr)), "usage: the place for the engine"},
      {said(voxmill_submit_file(engine, nullptr, nullptr, nullptr, nullptr, &task)), "usage: the path is null"},
      {said(voxmill_submit_file(engine, "a", nullptr, nullptr, nullptr, nullptr)), "usage: the place for the task"},
      {said(voxmill_submit_file(engine, "s3://a/b?c", nullptr, nullptr, nullptr, &task)), "unsupported: s3://a/b is"},
      {said(voxmill_submit_bytes(engine, nullptr, 4, nullptr, nullptr, nullptr, &task)), "usage: the audio is null"},
      {samples(nullptr, 1, 1, 16000), "usage: the audio is null"},
      {samples(talk.data(), 1, 0, 16000), "usage: there must be 1 to 64 channels"},
      {samples(talk.data(), 1, 1, 16), "usage: the sample rate must be from 1000"},
      {samples(talk.data(), SIZE_MAX, 2, 16000), "usage: no memory holds"},
      {said(voxmill_task_wait(done, NAN)), "usage: the time to wait is not a number"},
      {said(voxmill_task_transcript(done, nullptr)), "usage: the place for the transcript"},
      {said(voxmill_task_render(done, nullptr, &text)), "usage: the format is null"},
      {said(voxmill_task_render(done, "doc", &text)), "usage: there is no format 'doc'"}};
  for (const auto& [message, start] : refusals) EXPECT_THAT(message, StartsWith(start));
  EXPECT_EQ(task, nullptr);
  EXPECT_STREQ(voxmill_status_name(-1), "unknown");
  EXPECT_EQ(text_from(submit(talk, options)), text_from(done));
}

TEST_F(CApi, NoOptionGoesUnheeded) {
  const auto open_with = [](const char* name, voxmill_options* options) {
    voxmill_engine* other = nullptr;
    return said(voxmill_engine_open(name, options, nullptr, nullptr, &other));
  };
  const auto submit_with = [&](voxmill_options* options) {
    voxmill_task* task = nullptr;
    return said(voxmill_submit_file(engine, "a.wav", options, nullptr, nullptr, &task));
  };
  const std::vector<std::pair<std::string, const char*>> refusals = {
      {open_with(model().c_str(), options_of({{"redact", "numbers"}})), "usage: redact is for a recording"},
      {open_with(model().c_str(), options_of({{"device", "tpu"}})), "no_device: "},
      {open_with("", nullptr), "usage: the model's name is empty"},
      {open_with("/no/such/model", nullptr), "bad_model: "},
      {submit_with(options_of({{"threads", "1"}})), "usage: threads is for an engine"},
      {submit_with(options_of({{"sample_rate", "8000"}})), "usage: sample_rate and channels describe"},
      {submit_with(options_of({{"keyterm", "..."}})), "usage: '...' has no letter"},
      {submit_with(options_of({{"translate", "true"}})), "unsupported: "}};
  for (const auto& [message, start] : refusals) EXPECT_THAT(message, StartsWith(start));
}

TEST_F(CApi, AForkedChildIsRefusedAndDoesNotHang) {
  voxmill_task* task = submit(talk);
  ASSERT_EQ(voxmill_task_wait(task, -1), VOXMILL_OK);
  ASSERT_EQ(voxmill_engine_close(engine), VOXMILL_OK);  // a sanitizer's locks may be held by another thread
  const pid_t child = ::fork();
  if (child == 0) ::_exit(voxmill_task_wait(task, -1));
  int status = 0;
  ::waitpid(child, &status, 0);
  EXPECT_EQ(WEXITSTATUS(status), VOXMILL_USAGE);
}

}  // namespace
}  // namespace voxmill::test
