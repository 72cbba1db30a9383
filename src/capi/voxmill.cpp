#include <pthread.h>
#include <voxmill.h>

#include <algorithm>
#include <array>

#include "audio/raw_format.h"
#include "capi/handles.h"
#include "capi/status.h"
#include "capi/task.h"
#include "hub/url.h"

namespace voxmill::capi {
namespace {

struct OpenHandles {
  std::array<std::mutex*, 3> mutexes() { return {&options.mutex(), &engines.mutex(), &tasks.mutex()}; }

  Handles<voxmill_options, OptionSet> options{"set of options"};
  Handles<voxmill_engine, OpenEngine> engines{"engine"};
  Handles<voxmill_task, Task> tasks{"task"};
};

// Never destroyed, so that a caller's own destructors can still close theirs as the process exits.
OpenHandles& handles() {
  static auto* const open = [] {
    // A forked child must not inherit a lock that another thread holds.
    const auto lock = [] { std::ranges::for_each(handles().mutexes(), &std::mutex::lock); };
    const auto unlock = [] { std::ranges::for_each(handles().mutexes(), &std::mutex::unlock); };
    ::pthread_atfork(lock, unlock, unlock);
    return new OpenHandles;
  }();
  return *open;
}

thread_local bool is_in_callback = false;

void refuse_in_callback(const char* action) {
  if (is_in_callback) throw Error(ErrorCode::usage, "a callback cannot {}, because the engine waits for it", action);
}

std::shared_ptr<OptionSet> options_or_defaults(const voxmill_options* options) {
  return options != nullptr ? handles().options.find(options) : std::make_shared<OptionSet>();
}

voxmill_status status_after(Task& task, double seconds) { return task.wait(seconds) ? VOXMILL_OK : VOXMILL_PENDING; }

struct Callback {
  voxmill_on_done function;
  void* context;

  void call(voxmill_task* handle, Task& task) const {
    if (function == nullptr) return;
    is_in_callback = true;
    function(handle, guarded([&] { return status_after(task, 0); }), context);
    is_in_callback = false;
  }
};

voxmill_status submit(voxmill_engine* engine, const std::function<AudioInput()>& make_input,
                      const voxmill_options* options, Callback callback, voxmill_task** place) {
  return guarded([&] {
    voxmill_task*& result = cleared(place, "the place for the task");
    const std::shared_ptr<OpenEngine> open = handles().engines.find(engine);
    const TranscribeOptions settings = in_library_terms([&] { return options_or_defaults(options)->for_task(); });
    AudioInput input = make_input();
    const auto task = std::make_shared<Task>(RowOrigin{.audio_filepath = input.path}, settings.channel_names);
    voxmill_task* const handle = result = handles().tasks.add(task);
    try {
      const auto on_progress = [task](const InputProgress& progress) { task->note(progress); };
      const auto on_done = [task, handle, callback](Outcome outcome) {
        task->finish(std::move(outcome));
        callback.call(handle, *task);
      };
      task->on_cancel(open->enqueue(std::move(input), settings, {on_progress, on_done}));
    } catch (...) {
      result = nullptr;
      handles().tasks.remove(handle);
      throw;
    }
    return VOXMILL_OK;
  });
}

AudioInput in_memory(std::string bytes) { return {.bytes = std::make_shared<const std::string>(std::move(bytes))}; }

}  // namespace

// Within a namespace, GCC forgets what the header made visible.
#pragma GCC visibility push(default)
extern "C" {

const char* voxmill_version(void) { return VOXMILL_VERSION; }

const char* voxmill_status_name(voxmill_status status) { return status_name(status); }

const char* voxmill_last_error(void) { return last_message(); }

voxmill_status voxmill_options_open(voxmill_options** options) {
  return guarded([&] {
    voxmill_options*& result = cleared(options, "the place for the options");
    result = handles().options.add(std::make_shared<OptionSet>());
    return VOXMILL_OK;
  });
}

voxmill_status voxmill_options_set(voxmill_options* options, const char* name, const char* value) {
  return guarded([&] {
    handles().options.find(options)->set(given(name, "the name"), given(value, "the value"));
    return VOXMILL_OK;
  });
}

voxmill_status voxmill_options_add_replacement(voxmill_options* options, const char* phrase, const char* replacement) {
  return guarded([&] {
    handles().options.find(options)->add_replacement(given(phrase, "the phrase"),
                                                     given(replacement, "the replacement"));
    return VOXMILL_OK;
  });
}

voxmill_status voxmill_options_close(voxmill_options* options) {
  return guarded([&] {
    handles().options.remove(options);
    return VOXMILL_OK;
  });
}

voxmill_status voxmill_engine_open(const char* model, const voxmill_options* options, voxmill_on_progress on_progress,
                                   void* context, voxmill_engine** engine) {
  const auto observe = [&](const StepProgress& progress) {
    if (on_progress == nullptr) return;
    if (on_progress(std::string(progress.step).c_str(), progress.done_bytes, progress.total_bytes, context) != 0) {
      throw Error(ErrorCode::cancelled, "cancelled");
    }
  };
  return guarded([&] {
    voxmill_engine*& result = cleared(engine, "the place for the engine");
    is_guest_in_process = true;
    EngineSettings settings = options_or_defaults(options)->for_engine();
    if (model != nullptr) settings.model.model = model;
    if (settings.model.model.empty()) throw Error(ErrorCode::usage, "the model's name is empty");
    result = handles().engines.add(in_library_terms([&] { return std::make_shared<OpenEngine>(settings, observe); }));
    return VOXMILL_OK;
  });
}

voxmill_status voxmill_engine_close(voxmill_engine* engine) {
  return guarded([&] {
    refuse_in_callback("close an engine");
    handles().engines.remove(engine)->close();
    return VOXMILL_OK;
  });
}

voxmill_status voxmill_submit_file(voxmill_engine* engine, const char* path, const voxmill_options* options,
                                   voxmill_on_done on_done, void* context, voxmill_task** task) {
  const auto make_input = [&] {
    if (is_url(given(path, "the path"))) {
      throw Error(ErrorCode::unsupported, "{} is an address; fetch it, and give its bytes", public_url(path));
    }
    return AudioInput{.path = path};
  };
  return submit(engine, make_input, options, {on_done, context}, task);
}

voxmill_status voxmill_submit_bytes(voxmill_engine* engine, const void* bytes, size_t size,
                                    const voxmill_options* options, voxmill_on_done on_done, void* context,
                                    voxmill_task** task) {
  const auto make_input = [&] {
    return in_memory(size == 0 ? "" : std::string(given(static_cast<const char*>(bytes), "the audio"), size));
  };
  return submit(engine, make_input, options, {on_done, context}, task);
}

voxmill_status voxmill_submit_samples(voxmill_engine* engine, const float* samples, size_t frames, int channels,
                                      int sample_rate, const voxmill_options* options, voxmill_on_done on_done,
                                      void* context, voxmill_task** task) {
  const auto make_input = [&] {
    return in_memory(float_wav_of(frames == 0 ? nullptr : given(samples, "the audio"), frames, channels, sample_rate));
  };
  return submit(engine, make_input, options, {on_done, context}, task);
}

voxmill_status voxmill_task_wait(voxmill_task* task, double seconds) {
  return guarded([&] {
    const std::shared_ptr<Task> open = handles().tasks.find(task);
    if (seconds != 0 && !open->wait(0)) refuse_in_callback("wait for a task");
    return status_after(*open, seconds);
  });
}

voxmill_status voxmill_task_progress(voxmill_task* task, double* done_seconds, double* total_seconds) {
  return guarded([&] {
    const InputProgress progress = handles().tasks.find(task)->progress();
    *given(done_seconds, "the place for the seconds done") = progress.done_seconds;
    *given(total_seconds, "the place for the total") = progress.expected_seconds.value_or(0);
    return VOXMILL_OK;
  });
}

voxmill_status voxmill_task_cancel(voxmill_task* task) {
  return guarded([&] {
    handles().tasks.find(task)->cancel();
    return VOXMILL_OK;
  });
}

voxmill_status voxmill_task_close(voxmill_task* task) {
  return guarded([&] {
    handles().tasks.remove(task)->cancel();
    return VOXMILL_OK;
  });
}

voxmill_status voxmill_task_transcript(voxmill_task* task, const voxmill_transcript** transcript) {
  return guarded([&] {
    const voxmill_transcript*& result = cleared(transcript, "the place for the transcript");
    const std::shared_ptr<Task> open = handles().tasks.find(task);
    const voxmill_status status = status_after(*open, 0);
    if (status == VOXMILL_OK) result = &open->transcript();
    return status;
  });
}

voxmill_status voxmill_task_render(voxmill_task* task, const char* format, const char** text) {
  return guarded([&] {
    const char*& result = cleared(text, "the place for the text");
    const std::optional<OutputFormat> known = format_named(given(format, "the format"));
    if (!known)
      throw Error(ErrorCode::usage, "there is no format '{:.40}'; use txt, json, csv, srt, vtt or rttm", format);
    const std::shared_ptr<Task> open = handles().tasks.find(task);
    const voxmill_status status = status_after(*open, 0);
    if (status == VOXMILL_OK) result = open->rendered(*known).c_str();
    return status;
  });
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace voxmill::capi
