#pragma once

// What `tune` found, kept in the cache for one model on one kind of machine, or one set of GPUs.

#include <filesystem>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "backends/device.h"
#include "runtime/engine_options.h"

namespace voxmill {

struct LoadedModel;

// Under the names that they have in JSON. Threads and kernel variants mean nothing to a GPU.
std::vector<std::pair<const char*, int>> settings_that_count(const EngineOptions& settings, bool is_on_gpu);

bool has_saved_tuning(const LoadedModel& model);

// Returns the file's path. Throws write_failed.
std::filesystem::path save_tuning(const LoadedModel& model, const EngineOptions& settings);

// Takes from the saved tuning, if there is one, what `options` leaves open. A file that is damaged or foreign is
// ignored. Returns a line that tells the user of either, or nothing.
std::string apply_saved_tuning(const LoadedModel& model, EngineOptions& options);

// Loads a model for the options, and fills those from its tuning as above. On a GPU it loads it again if the tuning
// wants other memory.
LoadedModel load_tuned(const std::function<LoadedModel(Replication)>& load, EngineOptions& options, std::string& note);

}  // namespace voxmill
