#include <algorithm>
#include <chrono>

#include "hub/file_hash.h"
#include "jobs/deferred_interrupts.h"
#include "jobs/destination.h"
#include "jobs/failure_list.h"
#include "jobs/manifest.h"
#include "jobs/output_folder.h"
#include "jobs/paths.h"
#include "jobs/provenance.h"
#include "jobs/warning_list.h"

namespace voxmill {
namespace {

namespace fs = std::filesystem;

constexpr const char* kStateFolder = ".voxmill";

std::string failure_list_name(const Shard& shard) {
  return shard.count == 1 ? "voxmill-failed.jsonl"
                          : fmt::format("voxmill-failed-{}-of-{}.jsonl", shard.index, shard.count);
}

// Writes only the outputs that are missing, or whose audio has changed.
class ResumableFolder final : public Destination {
 public:
  ResumableFolder(const Job& job, JobObserver& observer)
      : job_(job),
        observer_(observer),
        folder_(job.output_folder.value()),
        journal_(folder_.reserve(kStateFolder)),
        warnings_(folder_.reserve("voxmill-warnings.jsonl"), folder_.path_of(kStateFolder)),
        failures_(folder_.reserve(failure_list_name(job.shard)), job.rules.redacts_numbers) {
    for (const std::string& argument : job.inputs) {
      if (is_manifest_name(argument)) folder_.protect(argument);
    }
  }

  bool is_stream() const override { return false; }

  Delivery plan(const Input& input, const std::string& model, const RecognitionOptions& recognition) override {
    failures_.forget(input);
    std::optional<Provenance> now = AudioWitness::glance_at(input.audio);
    if (now) now->recipe = recipe_of(job_, model, recognition);
    std::vector<Wanted> wanted;
    bool keeps_stale = false;
    for (const OutputFormat format : formats_for(input)) {
      std::string name = folder_.claim(input.output_name, name_of(format), input.label);
      const State state = now && job_.redo != Redo::all ? state_of(name, input.audio, *now) : State::outdated;
      if (state == State::missing || state == State::outdated || (state == State::stale && job_.redo == Redo::stale)) {
        wanted.push_back({format, std::move(name), state == State::missing});
      } else if (state == State::stale && job_.rules.redacts_numbers) {
        throw Error(ErrorCode::write_failed,
                    "its output {} was made with other options, and may hold numbers; replace it with --redo-stale",
                    folder_.path_of(name).native());
      } else {
        keeps_stale |= state == State::stale;
      }
    }
    stale_ += keeps_stale ? 1 : 0;
    if (wanted.empty()) {
      finished_ += keeps_stale ? 0 : 1;
      return nullptr;
    }
    if (now) witness_.study(input.audio, *now);
    return [this, wanted, keeps_stale, made = now.value_or(Provenance{})](const Input& done,
                                                                          const Transcript& transcript) {
      if (!transcript.warnings.empty()) warnings_.add(done, transcript);
      for (const auto& [format, name, was_missing] : wanted) {
        if (was_missing && has_appeared(name, made)) continue;
        write(name, render(format, done.origin, transcript, job_.channel_names), made);
      }
      if (transcript.warnings.empty() && !keeps_stale) warnings_.remove(done);
    };
  }

  void note_failure(const Input& input, const Error& error) override { failures_.add(input, error); }

  void finish(JobSummary& summary) override {
    summary.finished_before = finished_;
    summary.stale = stale_;
    try {
      const DeferredInterrupts deferred;
      failures_.save();
      if (summary.failed > 0) summary.failure_list = failures_.path();
      if (warnings_.save()) summary.warning_list = warnings_.path();
    } catch (const Error& error) {
      observer_.on_failure(error);
    }
  }

 private:
  enum class State { missing, outdated, stale, finished };

  struct Wanted {
    OutputFormat format;
    std::string name;
    bool was_missing;
  };

  bool exists(const std::string& name) const {
    std::error_code ignored;
    return fs::is_regular_file(folder_.path_of(name), ignored);
  }

  // An earlier output in another format may hold the numbers that this run redacts, so it is treated as asked for.
  std::vector<OutputFormat> formats_for(const Input& input) const {
    std::vector<OutputFormat> formats = job_.formats;
    if (!job_.rules.redacts_numbers) return formats;
    for (const OutputFormat format : kOutputFormats) {
      const std::string name = fmt::format("{}.{}", confine(input.output_name).native(), name_of(format));
      if (std::ranges::count(formats, format) == 0 && exists(name)) formats.push_back(format);
    }
    return formats;
  }

  Error of_another_recording(const std::string& name) const {
    return {ErrorCode::name_collision,
            "its output {} is that of another recording; choose another folder, or replace it with --overwrite",
            folder_.path_of(name).native()};
  }

  State state_of(const std::string& name, const AudioInput& audio, Provenance& now) {
    if (!exists(name)) return State::missing;
    const std::optional<Provenance> before = provenance_of(name);
    // It may be anyone's work.
    if (!before) return State::stale;
    if (!witness_.is_unchanged(audio, now, *before)) {
      if (now.place == before->place || *before == Provenance{}) return State::outdated;
      // A new address may well give the same audio.
      if (!now.is_of_file() || !before->is_of_file()) return State::stale;
      throw of_another_recording(name);
    }
    if (now.modified != before->modified || now.place != before->place) {
      Provenance moved = now;
      moved.recipe = before->recipe;
      journal_.record(short_hash(name), moved);
    }
    return now.recipe == before->recipe ? State::finished : State::stale;
  }

  // A run beside this one may have written it meanwhile, and someone may have corrected that.
  bool has_appeared(const std::string& name, const Provenance& made) {
    if (!exists(name)) return false;
    journal_.refresh();
    const std::optional<Provenance> other = journal_.find(short_hash(name));
    if (!other || is_same_audio(made, *other)) return true;
    if (other->place == made.place || *other == Provenance{}) return false;
    throw of_another_recording(name);
  }

  // A file that is newer than our reading of the journal may come from a run beside this one.
  std::optional<Provenance> provenance_of(const std::string& name) {
    constexpr std::chrono::seconds kClockSlack{5};
    const std::uint64_t key = short_hash(name);
    if (std::optional<Provenance> known = journal_.find(key)) return known;
    std::error_code error;
    const fs::file_time_type written = fs::last_write_time(folder_.path_of(name), error);
    if (error || written < journal_read_ - kClockSlack) return std::nullopt;
    journal_read_ = fs::file_time_type::clock::now();
    journal_.refresh();
    return journal_.find(key);
  }

  // A kill between any two steps leaves the output either finished or seen to be unfinished.
  void write(const std::string& name, const std::string& bytes, const Provenance& made) {
    const DeferredInterrupts deferred;
    const bool replaces = exists(name);
    // Our lines must come after those of any other run that has replaced it.
    if (replaces) journal_.refresh();
    journal_.record(short_hash(name), replaces ? Provenance{} : made);
    folder_.write(name, bytes);
    if (replaces) journal_.record(short_hash(name), made);
  }

  const Job& job_;
  JobObserver& observer_;
  OutputFolder folder_;
  fs::file_time_type journal_read_ = fs::file_time_type::clock::now();
  Journal journal_;
  WarningList warnings_;
  FailureList failures_;
  AudioWitness witness_;
  std::size_t finished_ = 0;
  std::size_t stale_ = 0;
};

}  // namespace

std::unique_ptr<Destination> folder_destination(const Job& job, JobObserver& observer) {
  return std::make_unique<ResumableFolder>(job, observer);
}

}  // namespace voxmill
