#include "server/durable/job_runner.h"

#include <algorithm>

#include "hub/fetch.h"
#include "server/failures.h"
#include "server/fairness.h"

namespace voxmill {
namespace {

constexpr std::chrono::seconds kPollInterval{1};
constexpr int kCouriers = 48;
constexpr double kLongestRetrySeconds = 600;
constexpr double kDeliverySeconds = 86'400;
constexpr int kLeastDeliveryTries = 20;  // the server may have been down for all that time

constexpr int kMostStarts = 100;
constexpr int kStartsAfterOwnFault = 3;

// Enough to fill every replica's encoder passes with short recordings.
constexpr int kJobsPerReplica = 4;
constexpr int kMostJobsOfOneClient = 256;
constexpr int kMostFetchesOfOneClient = 32;
constexpr int kMostJobsAtOnce = 1024;

double seconds_before_retry(int earlier_failures, double asked = 0) {
  const double backoff = 1 << std::min(earlier_failures, 16);
  return std::min(std::max(backoff, asked), kLongestRetrySeconds);
}

}  // namespace

JobRunner::JobRunner(JobStore& store, Service& service, const JobOptions& options, Work work)
    : store_(store), service_(service), options_(options), work_(std::move(work)) {
  const auto start = [&](int count, void (JobRunner::*step)()) {
    for (int index = 0; index < count; ++index) threads_.emplace_back([this, step] { repeat(step); });
  };
  try {
    start(1, &JobRunner::start_next);
    start(kCouriers, &JobRunner::deliver_next);
    start(1, &JobRunner::erase_old);
  } catch (...) {
    stop();
    throw;
  }
}

void JobRunner::add(const StoredJob& job, const JobStore::AudioWriter& write_audio) {
  if (const int all = store_.count_waiting(); all >= options_.most_waiting) {
    std::map<std::string, int> waiting = store_.count_waiting_by_client();
    const int own = waiting[job.client];
    if (!is_within_share(options_.most_waiting, all, own, static_cast<int>(waiting.size()))) {
      throw HttpError(429, "overloaded", "too many jobs are waiting; try again");
    }
  }
  store_.add(job, write_audio);
  change();
}

bool JobRunner::cancel(const std::string& id) {
  const std::lock_guard lock(mutex_);
  if (!store_.find(id)) return false;
  for (Running& job : running_) {
    if (job.id == id) job.cancelled.request_stop();
  }
  cancelled_.insert(id);
  store_.erase(id);
  cancelled_.erase(id);
  return true;
}

void JobRunner::stop() { stop_.request_stop(); }

void JobRunner::change(const std::function<void()>& edit) {
  const std::lock_guard lock(mutex_);
  if (edit) edit();
  ++changes_;
  changed_.notify_all();
}

void JobRunner::pause() {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, stop_.get_token(), kPollInterval, [] { return false; });
}

void JobRunner::repeat(void (JobRunner::*step)()) {
  while (!stop_.stop_requested()) insist("", [&] { (this->*step)(); });
}

template <typename Claim>
std::invoke_result_t<Claim> JobRunner::await_work(Claim claim) {
  std::unique_lock lock(mutex_);
  while (!stop_.stop_requested()) {
    if (auto work = claim()) return work;
    changed_.wait_for(lock, stop_.get_token(), kPollInterval, [&, seen = changes_] { return changes_ != seen; });
  }
  return std::nullopt;
}

// A full disk may have room again later, and a job must not be left half way.
void JobRunner::insist(const std::string& id, const std::function<void()>& write) {
  do {
    try {
      return write();
    } catch (...) {
      service_.monitor.note({.id = id, .route = "store", .status = 503, .error = current_http_error().code});
      pause();
    }
  } while (!stop_.stop_requested());
}

int JobRunner::most_transcribing() const {
  return std::min(kMostJobsOfOneClient, kJobsPerReplica * service_.models.all().front()->load().replicas);
}

// A job that waits for its host takes no replica's time, so it does not count against those that transcribe.
std::optional<StoredJob> JobRunner::claim_job() {
  for (; !cancelled_.empty(); cancelled_.erase(cancelled_.begin())) store_.erase(*cancelled_.begin());
  if (!service_.monitor.is_healthy() || std::ssize(running_) >= kMostJobsAtOnce) return std::nullopt;
  std::map<std::pair<std::string, bool>, int> counts;
  std::vector<std::string> busy;
  std::vector<std::string> fetching;
  for (const Running& job : running_) {
    if (++counts[{job.client, job.is_fetching}] != (job.is_fetching ? kMostFetchesOfOneClient : most_transcribing()))
      continue;
    (job.is_fetching ? fetching : busy).push_back(job.client);
  }
  return store_.claim_job(busy, fetching);
}

void JobRunner::start_next() {
  std::list<Running>::iterator running;
  const std::optional<StoredJob> job = await_work([&] {
    std::erase_if(workers_, [](const auto& worker) {
      return worker.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
    std::optional<StoredJob> claimed = claim_job();
    if (claimed) running = running_.insert(running_.end(), {claimed->id, claimed->client, !claimed->url.empty()});
    return claimed;
  });
  if (!job) return;
  const auto work = [this, job = *job, running] {
    transcribe(job, *running);
    change([&] { running_.erase(running); });
  };
  insist(job->id, [&] { workers_.push_back(std::async(std::launch::async, work)); });
}

FileDescriptor JobRunner::audio_of(const StoredJob& job, Running& running) {
  if (job.url.empty()) {
    // A cancellation erases the audio, which must not read as a fault of the server.
    const std::lock_guard lock(mutex_);
    if (running.cancelled.stop_requested()) throw Error(ErrorCode::cancelled, "cancelled");
    return store_.open_audio(job.id);
  }
  FileDescriptor audio = service_.download(job.url, running.cancelled.get_token());
  std::unique_lock lock(mutex_);
  const auto transcribes = [&](const Running& other) { return other.client == job.client && !other.is_fetching; };
  changed_.wait(lock, running.cancelled.get_token(),
                [&] { return std::ranges::count_if(running_, transcribes) < most_transcribing(); });
  running.is_fetching = false;
  lock.unlock();
  change();
  return audio;
}

void JobRunner::transcribe(const StoredJob& job, Running& running) {
  const std::stop_callback on_stop(stop_.get_token(), [&] { running.cancelled.request_stop(); });
  const std::stop_token stop = running.cancelled.get_token();
  Record record{.id = job.id, .route = "job", .client = job.client};
  std::string result;
  try {
    if (job.starts > kMostStarts) {
      throw HttpError(500, "given_up", fmt::format("the job was started {} times and never finished", kMostStarts));
    }
    result = work_(job, audio_of(job, running), stop, record);
  } catch (...) {
    const HttpError error = current_http_error();
    record.status = error.status;
    record.error = error.code;
    result = deepgram_error(error, job.id).body;
  }
  service_.monitor.note(record);
  if (record.status != 200 && stop.stop_requested()) return insist(job.id, [&] { store_.put_back(job.id); });
  // The trouble is the server's, not the job's.
  if (record.status == 503 || (record.status == 500 && job.starts < kStartsAfterOwnFault)) {
    return insist(job.id, [&] { store_.postpone_job(job.id, seconds_before_retry(job.starts - 1)); });
  }
  insist(job.id, [&] { store_.finish(job.id, record.status != 200, result); });
}

void JobRunner::deliver_next() {
  std::unique_lock turn(delivery_turn_);
  std::optional<Delivery> delivery;
  insist("", [&] { delivery = await_work([&] { return store_.claim_delivery(); }); });
  turn.unlock();
  if (!delivery) return;
  Record record{.id = delivery->id, .route = "callback"};
  HttpResponse response;
  insist(delivery->id, [&] {
    response = send_json(delivery->method, delivery->callback, delivery->body, service_.addresses.as_check(),
                         stop_.get_token());
  });
  if (!response.succeeded() && stop_.stop_requested()) return;
  record.status = static_cast<int>(response.status);
  if (!response.succeeded()) record.error = "callback_failed";
  service_.monitor.note(record);
  insist(delivery->id, [&] {
    const bool is_hopeless = delivery->age_seconds > kDeliverySeconds && delivery->failed_tries >= kLeastDeliveryTries;
    if (response.succeeded() || is_hopeless) {
      return store_.end_delivery(delivery->id, response.succeeded());
    }
    const auto asked = static_cast<double>(response.retry_after_seconds);
    store_.postpone_delivery(delivery->id, seconds_before_retry(delivery->failed_tries, asked));
  });
  change();  // its server has room for another
}

void JobRunner::erase_old() {
  store_.erase_ended_before(options_.keep_seconds);
  pause();
}

}  // namespace voxmill
