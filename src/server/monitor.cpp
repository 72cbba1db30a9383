#include "server/monitor.h"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include <cstdio>

#include "server/reply_values.h"

namespace voxmill {
namespace {

auto& counters(prometheus::Registry& registry, const std::string& name, const char* help) {
  return prometheus::BuildCounter().Name("voxmill_" + name).Help(help).Register(registry);
}

auto& gauges(prometheus::Registry& registry, const std::string& name, const char* help) {
  return prometheus::BuildGauge().Name("voxmill_" + name).Help(help).Register(registry);
}

void add_load(prometheus::Registry& registry, const Transcriber& model) {
  const EngineLoad load = model.load();
  const prometheus::Labels labels = {{"model", bare_name_of(model)}};
  gauges(registry, "replicas", "Copies of the model").Add(labels).Set(load.replicas);
  gauges(registry, "busy_replicas", "Replicas that are running a batch").Add(labels).Set(load.busy_replicas);
  gauges(registry, "failed_replicas", "Replicas whose device has failed")
      .Add(labels)
      .Set(static_cast<double>(load.retirements.size()));
  gauges(registry, "queued_chunks", "Chunks that wait for a replica").Add(labels).Set(load.queued_chunks);
  gauges(registry, "batch_size", "The most chunks in a batch").Add(labels).Set(load.batch_size);
  counters(registry, "batches_total", "Batches searched").Add(labels).Increment(static_cast<double>(load.batches));
  counters(registry, "batched_chunks_total", "Chunks in those batches")
      .Add(labels)
      .Increment(static_cast<double>(load.batched_chunks));
}

void write_log_line(const Record& record, double seconds) {
  nlohmann::json line = {{"time", utc_now()},
                         {"id", record.id},
                         {"route", record.route},
                         {"status", record.status},
                         {"seconds", to_thousandths(seconds)}};
  if (!record.error.empty()) line["error"] = record.error;
  if (!record.model.empty())
    line.update({{"model", record.model}, {"audio_seconds", to_thousandths(record.audio_seconds)}});
  const std::string text = json_text(line) + '\n';
  std::fwrite(text.data(), 1, text.size(), stderr);
}

}  // namespace

struct Monitor::Families {
  using Counters = prometheus::Family<prometheus::Counter>;

  prometheus::Registry registry;
  Counters& requests = counters(registry, "requests_total", "Requests, and steps of jobs, that have ended");
  Counters& errors = counters(registry, "errors_total", "Those that failed");
  Counters& audio = counters(registry, "audio_seconds_total", "Audio transcribed");
  prometheus::Family<prometheus::Histogram>& latency = prometheus::BuildHistogram()
                                                           .Name("voxmill_request_seconds")
                                                           .Help("From the headers to the reply")
                                                           .Register(registry);
};

Monitor::Monitor() : families_(std::make_unique<Families>()) {}
Monitor::~Monitor() = default;

void Monitor::note(const Record& record) {
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - record.start).count();
  if (record.error == name_of(ErrorCode::device_failed)) has_device_failed_ = true;
  families_->requests.Add({{"route", record.route}, {"status", std::to_string(record.status)}}).Increment();
  if (!record.error.empty()) families_->errors.Add({{"code", record.error}}).Increment();
  if (!record.model.empty()) families_->audio.Add({{"model", record.model}}).Increment(record.audio_seconds);
  const prometheus::Histogram::BucketBoundaries bounds = {0.01, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 180, 600};
  families_->latency.Add({{"route", record.route}}, bounds).Observe(seconds);
  write_log_line(record, seconds);
}

std::string Monitor::metrics(const ServedModels& models, const Backlog& backlog) {
  prometheus::Registry now;
  gauges(now, "active_requests", "Requests with audio that are under way").Add({}).Set(backlog.active_requests);
  gauges(now, "waiting_jobs", "Stored jobs that are not yet transcribed").Add({}).Set(backlog.waiting_jobs);
  gauges(now, "pending_deliveries", "Results that have not reached their callbacks")
      .Add({})
      .Set(backlog.pending_deliveries);
  for (const auto& model : models.all()) add_load(now, *model);
  const prometheus::TextSerializer serializer;
  return serializer.Serialize(families_->registry.Collect()) + serializer.Serialize(now.Collect());
}

}  // namespace voxmill
