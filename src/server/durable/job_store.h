#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/atomic_file.h"
#include "server/durable/database.h"

namespace voxmill {

struct StoredJob {
  std::string id;
  std::string query;
  std::string url;  // empty if its audio is in the spool
  std::string callback;
  std::string callback_method;
  std::string client;
  int starts = 0;
};

struct Delivery {
  std::string id;
  std::string callback;
  std::string method;
  std::string body;
  int failed_tries = 0;
  double age_seconds = 0;  // of the result
};

struct JobState {
  std::string status;    // queued, running, done or failed
  std::string delivery;  // pending, delivered or abandoned
  int tries = 0;
  std::string result;  // JSON, or empty
};

// Jobs on disk: a table, and a spool with a file for each recording that waits. Any thread may call it, and what a
// call has done survives a crash. Failures throw write_failed.
class JobStore {
 public:
  using AudioWriter = std::function<void(AtomicFile&)>;

  // What was under way when the last process ended is queued again. On a full disk that waits until there is room,
  // and jobs can be polled and erased meanwhile.
  explicit JobStore(const std::filesystem::path& state_folder);

  // The writer is called unless the job has a URL.
  void add(const StoredJob& job, const AudioWriter& write_audio);

  // The oldest job that is due, but none of the `busy` clients, and none with a URL of those that are `fetching`.
  std::optional<StoredJob> claim_job(const std::vector<std::string>& busy, const std::vector<std::string>& fetching);
  FileDescriptor open_audio(const std::string& id) const;
  void put_back(const std::string& id);  // as if it had not been started
  void postpone_job(const std::string& id, double seconds);
  void finish(const std::string& id, bool has_failed, const std::string& result);

  std::optional<Delivery> claim_delivery();
  void postpone_delivery(const std::string& id, double seconds);
  void end_delivery(const std::string& id, bool has_arrived);

  std::optional<JobState> find(const std::string& id);
  bool erase(const std::string& id);
  void erase_ended_before(double seconds_ago);
  int count_waiting();
  std::map<std::string, int> count_waiting_by_client();
  int count_undelivered();

 private:
  int format();
  void recover();
  void remove_audio(const std::string& id) const;

  std::filesystem::path folder_;
  std::filesystem::path spool_;
  Database database_;
  std::mutex recovering_;
  bool has_recovered_ = false;
};

}  // namespace voxmill
