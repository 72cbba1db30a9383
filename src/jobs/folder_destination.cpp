#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <mutex>

#include "hub/file_hash.h"
#include "jobs/failure_list.h"
#include "jobs/interrupts.h"
#include "jobs/job.h"
#include "jobs/manifest.h"
#include "jobs/output_records.h"
#include "jobs/paths.h"
#include "jobs/provenance.h"
#include "jobs/redacted_audio.h"
#include "jobs/warning_list.h"

namespace voxmill {
namespace {

namespace fs = std::filesystem;

std::string failure_list_name(const Shard& shard) {
  return shard.count == 1 ? "voxmill-failed.jsonl"
                          : fmt::format("voxmill-failed-{}-of-{}.jsonl", shard.index, shard.count);
}

std::string name_in_format(const std::string& output_name, OutputFormat format) {
  return fmt::format("{}.{}", confine(output_name).native(), name_of(format));
}

// Writes only the outputs that are missing, or whose audio has changed.
class ResumableFolder final : public Destination {
 public:
  ResumableFolder(const Job& job, JobObserver& observer)
      : job_(job),
        observer_(observer),
        folder_(job.output_folder.value()),
        records_(folder_, redacts()),
        warnings_(folder_.reserve("voxmill-warnings.jsonl"), folder_.path_of(OutputRecords::kStateFolder)),
        failures_(folder_.reserve(failure_list_name(job.shard)), job.options) {
    for (const std::string& argument : job.inputs) {
      if (is_manifest_name(argument)) folder_.protect(argument);
    }
  }

  bool is_stream() const override { return false; }

  Deliver plan(const Input& input, const std::string& model, const TranscribeOptions& options) override {
    failures_.forget(input);
    Provenance now = AudioWitness::glance_at(input.audio).value_or(Provenance{});
    now.recipe = recipe_of(model, options);
    std::vector<Wanted> wanted;
    bool keeps_stale = false;
    for (const OutputFormat format : formats_for(input)) {
      const bool is_audio = format == OutputFormat::redacted_audio;
      if (is_audio && now.place == 0) {
        throw Error(ErrorCode::unsupported,
                    "a silenced copy needs a second reading, which a pipe cannot give; name a file");
      }
      const bool is_asked = is_audio ? job_.silences_audio : std::ranges::count(job_.formats, format) > 0;
      const std::string name = is_asked ? folder_.claim(input.output_name, name_of(format), input.label)
                                        : name_in_format(input.output_name, format);
      const State state = state_of(name, input.audio, now);
      // Another format may hold the numbers that this run redacts, or the words of the recording as it was.
      const bool counts = is_asked || redacts();
      if (state == State::missing || state == State::outdated ||
          (counts && job_.redo >= (state == State::stale ? Redo::stale : Redo::all))) {
        if (!is_asked) folder_.claim(input.output_name, name_of(format), input.label);
        wanted.push_back({format, name, state});
      } else if (state == State::stale && redacts()) {
        throw Error(ErrorCode::write_failed,
                    "its output {} was made with other options, and may hold {}; replace it with --redo-stale",
                    folder_.path_of(name).native(), secrets());
      } else {
        keeps_stale |= is_asked && state == State::stale;
      }
    }
    stale_ += keeps_stale ? 1 : 0;
    if (wanted.empty()) {
      finished_ += keeps_stale ? 0 : 1;
      if (redacts()) masked_before_.push_back({input.output_name, now.recipe});
      return nullptr;
    }
    if (now.place != 0) witness_.study(input.audio, now);
    return [this, wanted, keeps_stale, now](const Input& done, const Transcript& transcript) {
      if (!transcript.warnings.empty()) warnings_.add(done, transcript);
      for (const Wanted& output : wanted) {
        if (output.format == OutputFormat::redacted_audio) {
          deliver_audio(output, transcript, now, done);
        } else {
          deliver(output, render(output.format, done.origin, transcript, job_.options.channel_names), now, done);
        }
      }
      if (transcript.warnings.empty() && !keeps_stale) warnings_.remove(done);
      const std::lock_guard lock(masked_now_mutex_);
      if (redacts()) masked_now_.push_back({done.output_name, now.recipe});
    };
  }

  Error explain(const Input& input, const Error& cause) override {
    if (!redacts() || input.output_name.empty() || cause.code() == ErrorCode::write_failed) return cause;
    std::vector<std::string> left;
    for (const OutputFormat format : kOutputFormats) {
      const std::string name = name_in_format(input.output_name, format);
      if (format != OutputFormat::rttm && records_.exists(name)) left.push_back(folder_.path_of(name));
    }
    if (const std::string copy = name_in_format(input.output_name, OutputFormat::redacted_audio); records_.exists(copy))
      left.push_back(folder_.path_of(copy));
    if (left.empty()) return cause;
    return {cause.code(), "{}; what an earlier run left may hold {}: {}", cause.what(), secrets(),
            fmt::join(left, ", ")};
  }

  void note_failure(const Input& input, const Error& error) override { failures_.add(input, error); }

  void finish(JobSummary& summary) override {
    summary.finished_before = finished_;
    summary.stale = stale_;
    summary.copied = copied_;
    try {
      const DeferredInterrupts deferred;
      failures_.save();
      if (summary.failed > 0) summary.failure_list = failures_.path();
      if (warnings_.save()) summary.warning_list = warnings_.path();
    } catch (const Error& error) {
      observer_.on_failure(error);
    }
    if (redacts()) fail_what_may_be_clear(summary);
  }

 private:
  enum class State { missing, outdated, stale, finished };

  struct Wanted {
    OutputFormat format;
    std::string name;
    State state;
  };

  struct Masked {
    std::string output_name;
    std::uint64_t recipe;
  };

  bool redacts() const { return static_cast<bool>(job_.options.rules.redaction); }
  const char* secrets() const { return job_.options.rules.redaction.masks_entities() ? "personal data" : "numbers"; }

  // Users keep tables and turns of their own beside a recording's outputs.
  bool may_be_transcript(const std::string& name, OutputFormat format) const {
    return records_.exists(name) && (format != OutputFormat::rttm || records_.known(name)) &&
           (format != OutputFormat::csv || records_.known(name) || folder_.read(name).starts_with(kCsvHeader));
  }

  // Those that were asked for, and those that are there.
  std::vector<OutputFormat> formats_for(const Input& input) const {
    std::vector<OutputFormat> formats = job_.formats;
    for (const OutputFormat format : kOutputFormats) {
      if (std::ranges::count(formats, format) > 0) continue;
      const std::string name = name_in_format(input.output_name, format);
      if ((redacts() || records_.known(name)) && may_be_transcript(name, format)) formats.push_back(format);
    }
    // A run without redaction would write it with nothing silenced.
    const std::string copy = name_in_format(input.output_name, OutputFormat::redacted_audio);
    if (job_.silences_audio || (redacts() && records_.exists(copy))) formats.push_back(OutputFormat::redacted_audio);
    return formats;
  }

  Error of_another_recording(const std::string& name, Redo cure) const {
    return {ErrorCode::name_collision,
            R"(its output {} is that of another {}; choose another folder or an "id", or replace it with {})",
            folder_.path_of(name).native(), cure == Redo::all ? "recording" : "address",
            cure == Redo::all ? "--overwrite" : "--redo-stale"};
  }

  State state_of(const std::string& name, const AudioInput& audio, Provenance& now) {
    if (!records_.exists(name)) return State::missing;
    const std::optional<Provenance> before = records_.provenance_of(name);
    if (now.place == 0 || (before && before->place == 0)) return State::outdated;
    // It may be anyone's work.
    if (!before) return State::stale;
    if (!witness_.is_unchanged(audio, now, *before)) {
      // A new address may well give the same audio, but only fetching it would tell.
      const Redo cure = now.is_of_file() && before->is_of_file() ? Redo::all : Redo::stale;
      if (is_same_place(now, *before) || job_.redo >= cure) return State::outdated;
      throw of_another_recording(name, cure);
    }
    if (now.modified != before->modified || now.place != before->place || now.query != before->query) {
      Provenance moved = now;
      moved.recipe = before->recipe;
      moved.written = before->written;
      records_.record(name, moved);
    }
    return now.recipe == before->recipe ? State::finished : State::stale;
  }

  void deliver(const Wanted& output, const std::string& bytes, Provenance made, const Input& input) {
    const std::string& name = output.name;
    if (records_.exists(name) && job_.redo != Redo::all) {
      records_.refresh();
      const std::optional<Provenance> before = records_.known(name);
      if (output.state == State::missing && is_of_run_beside(name, before, made)) return;
      if (may_be_corrected(name, before, bytes)) {
        // The recording says what it did, as after a change of its tags.
        made.written = short_hash(bytes);
        if (before && before->written == made.written && before->recipe == made.recipe)
          return records_.record(name, made);
        records_.keep_copy(name);
        ++copied_;
      }
    }
    made.written = short_hash(bytes);
    records_.write(
        name, [&](AtomicFile& file) { file.write(bytes); }, made,
        input.audio.path.value_or(input.audio.url.empty() ? "/dev/stdin" : ""));
  }

  void deliver_audio(const Wanted& output, const Transcript& transcript, const Provenance& made, const Input& input) {
    const Provenance present = AudioWitness::glance_at(input.audio).value_or(Provenance{});
    if (present.bytes != made.bytes || present.modified != made.modified)
      throw Error(ErrorCode::unreadable, "it changed before its silenced copy could be made; run the job again");
    AudioInput audio = input.audio;
    audio.options = job_.options.audio;
    records_.write(
        output.name, [&](AtomicFile& file) { write_redacted_audio(audio, transcript, file); }, made,
        audio.path.value_or(""));
  }

  // Such a run may have written it meanwhile, and someone may have corrected that.
  bool is_of_run_beside(const std::string& name, const std::optional<Provenance>& other, const Provenance& made) const {
    if (other && other->place != 0 && !is_same_audio(made, *other) && !is_same_place(made, *other)) {
      throw of_another_recording(name, Redo::all);
    }
    if (!other) return !redacts();
    return is_same_audio(made, *other) && (!redacts() || other->recipe == made.recipe);
  }

  // Where the journal cannot tell, a copy is kept, unless it is the very text that this run is to redact.
  bool may_be_corrected(const std::string& name, const std::optional<Provenance>& before,
                        const std::string& bytes) const {
    const std::string present = folder_.read(name);
    if (present == bytes || before == Provenance{}) return false;
    return before && before->written != 0 ? short_hash(present) != before->written : !redacts();
  }

  // A run without redaction may have written beside this one.
  void fail_what_may_be_clear(JobSummary& summary) {
    const auto fail = [&](const std::string& name, std::string_view why) {
      ++summary.failed;
      observer_.on_failure(
          {ErrorCode::write_failed, "{} may hold {}, since {}", folder_.path_of(name).native(), secrets(), why});
    };
    records_.refresh();
    for (const std::vector<Masked>* masked : {&masked_before_, &masked_now_}) {
      for (const auto& [output_name, recipe] : *masked) {
        for (const OutputFormat format : kOutputFormats) {
          const std::string name = name_in_format(output_name, format);
          if (!may_be_transcript(name, format) || records_.known(name).value_or(Provenance{}).recipe == recipe)
            continue;
          fail(name, "another run wrote it meanwhile; when that has ended, replace it with --redo-stale");
        }
      }
    }
    if (std::error_code ignored; fs::exists(folder_.path_of(OutputRecords::kReplacedFolder), ignored)) {
      fail(OutputRecords::kReplacedFolder, "it has copies of earlier outputs; move it elsewhere, or delete it");
    }
  }

  const Job& job_;
  JobObserver& observer_;
  OutputFolder folder_;
  OutputRecords records_;
  WarningList warnings_;
  FailureList failures_;
  AudioWitness witness_;
  std::size_t finished_ = 0;
  std::size_t stale_ = 0;
  std::atomic<std::size_t> copied_ = 0;
  std::vector<Masked> masked_before_;
  std::mutex masked_now_mutex_;
  std::vector<Masked> masked_now_;
};

}  // namespace

std::unique_ptr<Destination> folder_destination(const Job& job, JobObserver& observer) {
  return std::make_unique<ResumableFolder>(job, observer);
}

}  // namespace voxmill
