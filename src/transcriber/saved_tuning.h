#pragma once

// What `tune` found, kept in the cache for one model on one kind of machine.

#include <filesystem>
#include <string>

#include "runtime/engine_options.h"

namespace voxmill {

struct ModelIdentity;

bool has_saved_tuning(const ModelIdentity& model);

// Returns the file's path. Throws write_failed.
std::filesystem::path save_tuning(const ModelIdentity& model, const EngineOptions& settings);

// Takes from the saved tuning, if there is one, what `options` leaves open. A file that is damaged or foreign is
// ignored. Returns a line that tells the user of either, or nothing.
std::string apply_saved_tuning(const ModelIdentity& model, EngineOptions& options);

}  // namespace voxmill
