#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "jobs/folder.h"
#include "jobs/input_list.h"
#include "speech/listener.h"

namespace voxmill {

// The size of some inputs, as far as it is known without opening them. Each counts in seconds or in bytes.
struct Workload {
  std::size_t inputs = 0;
  double seconds = 0;
  double bytes = 0;

  static Workload of(const Input& input);
  Workload& operator+=(const Workload& other);
};

// Lists the inputs once more, only to size them. Returns none if stopped, or if a manifest can be read only once.
std::optional<Workload> measure_workload(const std::vector<std::string>& arguments, const FolderSearch& search,
                                         const Shard& shard, const std::stop_token& stop);

struct JobProgress {
  std::size_t finished_inputs = 0;
  std::optional<std::size_t> total_inputs;
  double done_seconds = 0;  // of audio
  std::optional<double> remaining_seconds;
};

// Adds up how far a job's inputs have come. Any thread may call it.
class ProgressMeter {
 public:
  void set_total(const Workload& total);

  // `key` tells the inputs apart.
  void update(std::size_t key, const Workload& size, const InputProgress& progress);
  void finish(std::size_t key, const Workload& size, const Outcome& outcome);
  void skip(const Workload& size);

  JobProgress read() const;

 private:
  struct Active {
    Workload size;
    InputProgress progress;
  };

  std::optional<double> seconds_per_byte() const;
  std::optional<double> remaining_seconds(const Workload& total) const;

  mutable std::mutex mutex_;
  std::optional<Workload> total_;
  Workload finished_;
  Workload measured_;  // both the bytes and the seconds of finished inputs that counted in bytes
  double finished_seconds_ = 0;
  std::map<std::size_t, Active> active_;
};

}  // namespace voxmill
