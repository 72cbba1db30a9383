#include <cstdio>
#include <fstream>
#include <future>

#include "lab/batch_check.h"
#include "lab/driver/commands.h"
#include "lab/driver/raw_samples.h"
#include "lab/driver/row_count.h"
#include "lab/op_checks.h"
#include "lab/uncached.h"
#include "lab/verify.h"
#include "speech/engine.h"
#include "speech/text_labeller.h"
#include "transcript/segments.h"

namespace voxmill::driver {

bool run_op_checks(const Arguments& arguments) {
  bool all_passed = true;
  for (const Precision precision : arguments.precisions) {
    const auto make = [&](const Program& program) {
      return make_uncached_backend(program, precision, *arguments.device, arguments.compile_options);
    };
    const auto announce = [&](const std::string& name) {
      fmt::print("{:8} {:22} ", name_of(precision), name);
      std::fflush(stdout);
    };
    check_ops(make, precision, *arguments.device, {announce, [&](const OpCheck& check) {
                                                     fmt::print("{:6.1f} dB  {}{}\n", check.decibels,
                                                                check.passed() ? "pass" : "FAIL: ", check.fault);
                                                     all_passed &= check.passed();
                                                   }});
  }
  return all_passed;
}

bool run_verify(const Arguments& arguments) {
  const std::vector<float> samples = arguments.load_clips(2).front();
  Arguments largest = arguments;
  largest.batch_sizes = {Capacity::kMostChunks};
  const LoadedModel model = largest.load_model();
  const Verification result =
      verify(model, arguments.paths[1], speech_probe(samples),
             {.on_step = [](std::string_view step) { fmt::print(stderr, "voxmill-core: {}\n", step); }});
  nlohmann::json layers = nlohmann::json::array();
  for (const LayerCheck& layer : result.layers) {
    layers.push_back({{"name", layer.name},
                      {"accumulated", layer.accumulated.decibels},
                      {"alone", layer.alone.decibels},
                      {"passed", layer.passed()}});
  }
  nlohmann::json batches = nlohmann::json::array();
  for (const BatchCheck& batch : result.batches) {
    batches.push_back({{"size", batch.size}, {"excerpts", batch.excerpts}, {"differing", batch.differing}});
  }
  print_json_line({{"precision", name_of(model.identity.precision)},
                   {"failures", result.failures},
                   {"layers", layers},
                   {"batches", batches},
                   {"reference_text", text_of(result.reference.words)},
                   {"device_text", result.device ? text_of(result.device->words) : ""}});
  return result.failures.empty();
}

// The engine's batches depend on timing, so this takes the clips through one replica's memory itself.
bool run_tokens(const Arguments& arguments) {
  const std::vector<std::vector<float>> clips = arguments.load_clips();
  RowCount count;
  const LoadedModel model = count.counting(arguments.load_model());
  ThreadTeam team;
  const std::unique_ptr<Executor> executor = model.backend->make_executor(team, {});

  for (const int size : arguments.batch_sizes_within(model.network->limits())) {
    std::vector<std::vector<float>> chunks;
    while (std::ssize(chunks) < size) chunks.insert(chunks.end(), clips.begin(), clips.end());
    for (int run = 1; run < arguments.runs; ++run)
      recognize(model.network->as<SpeechModel>(), *executor, chunks, {}, size);
    count.take();
    double audio_seconds = 0;
    std::vector<std::vector<int>> tokens;
    for (Recognized& result : recognize(model.network->as<SpeechModel>(), *executor, chunks, {}, size)) {
      audio_seconds += seconds_of(chunks[result.ticket].size());
      tokens.push_back(std::move(result.tokens));
    }
    print_json_line(
        {{"batch_size", size}, {"audio_seconds", audio_seconds}, {"tokens", tokens}, {"graph_rows", count.take()}});
  }
  return true;
}

// Each line is queued by the pass of a recording of its own, so the two networks take turns on the replicas.
bool run_labels(const Arguments& arguments) {
  const std::vector<std::vector<float>> clips = arguments.load_clips(3);
  Engine engine(arguments.load_model(2), {.replicas = arguments.replicas});
  TextLabeller labeller(engine.pool(), arguments.load_model());
  std::vector<std::future<TextLabeller::Labels>> results;
  std::ifstream lines(arguments.paths[1]);
  for (std::string line; std::getline(lines, line);) {
    const auto labels = std::make_shared<std::promise<TextLabeller::Labels>>();
    const auto pass = [&labeller, line, labels](const Transcript&, const auto&) {
      labeller.label(line, [labels](TextLabeller::Labels found) { labels->set_value(std::move(found)); });
    };
    const auto on_failure = [labels](const Outcome& outcome) { labels->set_value(std::get<Error>(outcome)); };
    const std::vector<float>& clip = clips[results.size() % clips.size()];
    results.push_back(labels->get_future());
    engine.submit([&clip] { return open_samples(clip); }, {}, after(pass, {.on_done = on_failure}));
  }
  for (const auto& result : results) result.wait();
  for (auto& result : results) {
    const TextLabeller::Labels labels = result.get();
    if (const auto* error = std::get_if<Error>(&labels)) throw Error(*error);
    nlohmann::json row;
    for (const TextToken& token : std::get<0>(labels)) {
      row["tokens"].push_back(token.id);
      row["labels"].push_back(token.label);
    }
    print_json_line(row);
  }
  return !results.empty();
}

}  // namespace voxmill::driver
