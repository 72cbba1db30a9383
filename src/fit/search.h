#pragma once

// Fitting from end to end: it tries narrower and wider forms, and keeps the cheapest that passes on held-out speech.

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/compiled_model.h"
#include "fit/material.h"

namespace voxmill::fit {

struct Limits {
  static constexpr double kUsualChange = 1.25;

  // A few thousand words measure this only to within half a point, so by default the change decides nearly always.
  static constexpr double kUsualWerRise = 0.75;

  std::optional<double> change;    // percent of the published model's words
  std::optional<double> wer_rise;  // points; it needs transcripts
};

// One encoder on the held-out recordings.
struct Attempt {
  double work = 1;  // its share of the published encoder's
  double speed = 0;
  double change = 0;
  std::optional<double> wer;
  int chunks = 0;
  int unfitted_chunks = 0;
  bool passes = false;
};

struct Report {
  std::string model;
  Limits limits;
  double taught_seconds = 0;  // of speech
  double held_out_seconds = 0;
  std::vector<std::string> held_out_labels;
  std::int64_t held_out_words = 0;
  Attempt published;
  std::vector<Attempt> attempts;  // the most work first
  std::optional<Attempt> chosen;
};

struct Observer {
  std::function<void(const std::string&)> on_failure;  // of one recording
  std::function<void(std::string_view step, double share)> on_progress;
};

struct Result {
  Report report;
  std::optional<FittedForm> form;  // none if no attempt passed
};

// `published` is the checkpoint as it is compiled for the CPU, in int8. The same inputs give the same form.
Result fit_model(const LoadedModel& published, const std::filesystem::path& checkpoint,
                 const std::vector<Recording>& recordings, Limits limits, const Observer& observer);

}  // namespace voxmill::fit
