/* voxmill's C interface: open an engine, submit recordings, and read their words.
 *
 * Errors   A function that fails returns a status other than VOXMILL_OK, sets its result to null, and leaves a
 *          message in voxmill_last_error(). A handle that is null, closed or of another kind gives VOXMILL_USAGE.
 * Threads  Any function may be called from any thread, at the same time as any other, on the same handles too.
 *          Handles do not work in a forked child. Close each engine before the process exits.
 * Growth   Later releases may add statuses, options, formats, and members at the end of the structures.
 *          Only the library makes those structures.
 * Text     It is all UTF-8, and ends with a zero byte.
 */
#ifndef VOXMILL_H
#define VOXMILL_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-use-using) */
#pragma GCC visibility push(default)

typedef int voxmill_status;
enum {
  VOXMILL_OK = 0,
  VOXMILL_PENDING = 1, /* the task has not ended yet */
  VOXMILL_USAGE = 2,   /* a wrong argument or option */
  VOXMILL_UNSUPPORTED = 3,
  VOXMILL_BAD_MODEL = 4,
  VOXMILL_NO_DEVICE = 5,
  VOXMILL_DEVICE_FAILED = 6,
  VOXMILL_DOWNLOAD_FAILED = 7,
  VOXMILL_NOT_FOUND = 8,
  VOXMILL_UNREADABLE = 9,
  VOXMILL_EMPTY_FILE = 10,
  VOXMILL_NOT_AUDIO = 11,
  VOXMILL_PLAYLIST = 12,
  VOXMILL_LIMIT_EXCEEDED = 13,
  VOXMILL_WRITE_FAILED = 14,
  VOXMILL_CANCELLED = 15,
  VOXMILL_OUT_OF_MEMORY = 16,
  VOXMILL_INTERNAL = 17
};

/* Such as "0.1.0". */
const char* voxmill_version(void);

/* Such as "not_audio", as in the command's output, or "unknown". */
const char* voxmill_status_name(voxmill_status status);

/* The message of this thread's last failure. It lasts until the next one. */
const char* voxmill_last_error(void);

/* Options are named as the command's flags are, with underscores.
 *
 * For an engine:    device, precision, replicas, threads, batch_size, speaker_model, name_model
 * For a recording:  language, translate, prompt, beam_size, keyterm, numerals, dictation, redact,
 *                   multichannel, channel_name, track, encoding, sample_rate, channels, diarize, speakers
 *
 * A flag's value is "true" or "false". keyterm, channel_name and redact add to a list, and the others replace their
 * value. Whatever takes options copies them, and takes null for the defaults.
 */
typedef struct voxmill_options voxmill_options;

voxmill_status voxmill_options_open(voxmill_options** options);
voxmill_status voxmill_options_set(voxmill_options* options, const char* name, const char* value);
voxmill_status voxmill_options_add_replacement(voxmill_options* options, const char* phrase, const char* replacement);
voxmill_status voxmill_options_close(voxmill_options* options);

/* A model and the threads that run it. The recordings submitted to one engine share its batches. */
typedef struct voxmill_engine voxmill_engine;

/* Hears of a model's download and compilation, on the thread that opens it. Any result but zero cancels that. */
typedef int (*voxmill_on_progress)(const char* step, uint64_t done_bytes, uint64_t total_bytes, void* context);

/* `model` is a Hub name, a checkpoint folder, a compiled file, or null for the default. `on_progress` may be null. */
voxmill_status voxmill_engine_open(const char* model, const voxmill_options* options, voxmill_on_progress on_progress,
                                   void* context, voxmill_engine** engine);

/* Cancels its unfinished tasks, and returns once their callbacks have. Tasks can still be read after it. */
voxmill_status voxmill_engine_close(voxmill_engine* engine);

/* One recording, from its submission until it is closed. Tasks end in any order. */
typedef struct voxmill_task voxmill_task;

/* It is called exactly once for each task, even a cancelled or closed one, mostly on a thread of the engine, and
 * perhaps before the submission returns. It should be quick. It may call anything but voxmill_engine_close and a
 * voxmill_task_wait that would have to wait. If the task failed, voxmill_last_error() has the message.
 * A wait or a close may return before it is called, so keep `context` until then, or until the engine is closed.
 */
typedef void (*voxmill_on_done)(voxmill_task* task, voxmill_status status, void* context);

/* None of these waits, and all copy what they are given. `on_done` may be null. What is wrong with the audio is the
 * task's failure, not theirs. An engine takes 100,000 unfinished tasks, and then gives VOXMILL_LIMIT_EXCEEDED.
 * A file is opened only when its turn comes, so its path must lead to the same content until the task ends.
 */
voxmill_status voxmill_submit_file(voxmill_engine* engine, const char* path, const voxmill_options* options,
                                   voxmill_on_done on_done, void* context, voxmill_task** task);

/* The bytes of a whole file, in any format that the command reads. */
voxmill_status voxmill_submit_bytes(voxmill_engine* engine, const void* bytes, size_t size,
                                    const voxmill_options* options, voxmill_on_done on_done, void* context,
                                    voxmill_task** task);

/* `frames` times `channels` interleaved samples, from -1 to 1. */
voxmill_status voxmill_submit_samples(voxmill_engine* engine, const float* samples, size_t frames, int channels,
                                      int sample_rate, const voxmill_options* options, voxmill_on_done on_done,
                                      void* context, voxmill_task** task);

/* Gives the task's own status, or VOXMILL_PENDING after `seconds`. A negative time has no limit. */
voxmill_status voxmill_task_wait(voxmill_task* task, double seconds);

/* The seconds of audio that are transcribed so far, and those that the file claims to have, or 0 if that is not known.
 */
voxmill_status voxmill_task_progress(voxmill_task* task, double* done_seconds, double* total_seconds);

/* An unfinished task then has the status VOXMILL_CANCELLED, and its work stops once the batches under way end. */
voxmill_status voxmill_task_cancel(voxmill_task* task);

/* Cancels it, and frees all that was read from it. */
voxmill_status voxmill_task_close(voxmill_task* task);

/* Times are seconds from the start of the recording. */
typedef struct voxmill_word {
  const char* text; /* with its punctuation */
  double start;
  double end;
  double confidence;
  int channel;
  const char* replaced; /* what the model had written where this key term now stands, or null */
  const char* speaker;  /* such as "speaker 0", or null unless speakers were asked for */
} voxmill_word;

typedef struct voxmill_warning {
  const char* code;
  const char* message;
  int channel; /* -1 if it concerns each of several */
} voxmill_warning;

typedef struct voxmill_transcript {
  const char* text;
  const char* language; /* null if it is not known */
  double duration;
  size_t word_count;
  const voxmill_word* const* words;
  size_t warning_count;
  const voxmill_warning* const* warnings;
} voxmill_transcript;

/* Neither waits: each gives the task's status, and a result with VOXMILL_OK. That lasts until the task is closed. */
voxmill_status voxmill_task_transcript(voxmill_task* task, const voxmill_transcript** transcript);

/* `format` is "txt", "json", "jsonl" (the same), "csv", "srt", "vtt" or "rttm". The JSON also has the segments. */
voxmill_status voxmill_task_render(voxmill_task* task, const char* format, const char** text);

#pragma GCC visibility pop
/* NOLINTEND(modernize-use-using) */

#ifdef __cplusplus
}
#endif

#endif
