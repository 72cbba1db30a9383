#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <string>

#include "server/served_models.h"

namespace voxmill {

// What is known of one request, or of one step of a job. It has no room for anything that a client wrote.
struct Record {
  std::string id;
  std::string route;
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
  int status = 200;
  std::string error;
  std::string model;
  double audio_seconds = 0;
  std::string client;  // as Access names it, and never logged
};

struct Backlog {
  int active_requests = 0;
  int waiting_jobs = 0;
  int pending_deliveries = 0;
};

// The log and the metrics. Any thread may call it.
class Monitor {
 public:
  Monitor();
  ~Monitor();

  void note(const Record& record);

  // In Prometheus's text format.
  std::string metrics(const ServedModels& models, const Backlog& backlog);

  // A GPU that has failed stays so until the process is replaced.
  bool is_healthy() const { return !has_device_failed_; }

 private:
  struct Families;
  std::unique_ptr<Families> families_;
  std::atomic<bool> has_device_failed_ = false;
};

}  // namespace voxmill
