#include <map>
#include <utility>

#include "base/json_text.h"
#include "jobs/job.h"
#include "jobs/printable.h"

namespace voxmill {
namespace {

class StandardOutput final : public Destination {
 public:
  StandardOutput(const Job& job, JobObserver& observer) : job_(job), format_(job.formats.front()), observer_(observer) {
    if (job.formats.size() > 1) throw Error(ErrorCode::usage, "several formats need a folder; give one with -o");
  }

  void expect_several() override {
    has_headings_ = format_ == OutputFormat::txt;
    if (has_headings_ || format_ == OutputFormat::jsonl || format_ == OutputFormat::csv ||
        format_ == OutputFormat::rttm)
      return;
    throw Error(ErrorCode::usage, "a {} file holds one recording; give a folder with -o, or use -f jsonl or csv",
                name_of(format_));
  }

  Deliver plan(const Input& /*input*/, const std::string& /*model*/, const TranscribeOptions& /*options*/) override {
    return [this](const Input& input, const Transcript& transcript) {
      std::string text = render(format_, format_ == OutputFormat::rttm ? named_apart(input.origin) : input.origin,
                                transcript, job_.options.channel_names);
      const bool is_first = !std::exchange(has_begun_, true);
      if (has_headings_) text.insert(0, fmt::format("{}==> {} <==\n", is_first ? "" : "\n", printable(input.heading)));
      if (format_ == OutputFormat::csv && !is_first) text.erase(0, kCsvHeader.size());
      observer_.print(text);
    };
  }

  void note_failure(const Input& input, const Error& error) override {
    const bool is_json = format_ == OutputFormat::jsonl || format_ == OutputFormat::json;
    if (is_json) observer_.print(json_row(input.origin, error) + '\n');
  }

 private:
  // A scorer would take two recordings of one name for one.
  RowOrigin named_apart(RowOrigin origin) {
    const std::string name = rttm_name_of(origin);
    if (const int uses = ++rttm_names_[name]; uses > 1)
      origin.other_keys["id"] = json_text(nlohmann::json(fmt::format("{}#{}", name, uses)));
    return origin;
  }

  std::map<std::string, int> rttm_names_;
  const Job& job_;
  OutputFormat format_;
  JobObserver& observer_;
  bool has_headings_ = false;
  bool has_begun_ = false;
};

}  // namespace

std::unique_ptr<Destination> standard_output_destination(const Job& job, JobObserver& observer) {
  return std::make_unique<StandardOutput>(job, observer);
}

}  // namespace voxmill
