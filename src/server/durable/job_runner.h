#pragma once

#include <condition_variable>
#include <future>
#include <list>
#include <set>
#include <thread>

#include "server/durable/job_store.h"
#include "server/service.h"

namespace voxmill {

struct JobOptions {
  int most_waiting = 10'000;
  int keep_seconds = 86'400;  // of a result, once its delivery has ended
};

// Transcribes stored jobs and delivers their results, each at least once.
class JobRunner {
 public:
  using Work =
      std::function<std::string(const StoredJob&, const FileDescriptor& audio, const std::stop_token&, Record&)>;

  JobRunner(JobStore& store, Service& service, const JobOptions& options, Work work);
  ~JobRunner() { stop(); }

  // Returns once the job is on disk. Throws HttpError or Error.
  void add(const StoredJob& job, const JobStore::AudioWriter& write_audio);

  // Stops the job and erases all of it. Returns whether there was one.
  bool cancel(const std::string& id);

  // What is under way is left for the next process.
  void stop();

 private:
  void repeat(void (JobRunner::*step)());
  void start_next();
  void deliver_next();
  void erase_old();

  // Gives nothing only after a stop. The claim runs under mutex_.
  template <typename Claim>
  std::invoke_result_t<Claim> await_work(Claim claim);

  struct Running {
    std::string id;
    std::string client;
    bool is_fetching = false;
    std::stop_source cancelled;
  };

  int most_transcribing() const;
  std::optional<StoredJob> claim_job();
  FileDescriptor audio_of(const StoredJob& job, Running& running);
  void transcribe(const StoredJob& job, Running& running);
  void insist(const std::string& id, const std::function<void()>& write);

  // Makes the edit under mutex_, and wakes those who wait for work.
  void change(const std::function<void()>& edit = nullptr);
  void pause();

  JobStore& store_;
  Service& service_;
  JobOptions options_;
  Work work_;
  std::stop_source stop_;

  // Of the idle couriers, only the one that has its turn asks the store.
  std::mutex delivery_turn_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::uint64_t changes_ = 0;
  std::list<Running> running_;
  std::set<std::string> cancelled_;       // but not yet erased, for lack of room
  std::list<std::future<void>> workers_;  // one for each running job; only the thread that starts them uses this
  std::vector<std::jthread> threads_;
};

}  // namespace voxmill
