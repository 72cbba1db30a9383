#pragma once

// The commands of voxmill-core. Each returns whether all went well, and throws if it could not run.

#include "lab/driver/arguments.h"

namespace voxmill::driver {

bool run_transcribe(const Arguments& arguments);
bool run_compile(const Arguments& arguments);
bool run_op_checks(const Arguments& arguments);
bool run_verify(const Arguments& arguments);
bool run_tokens(const Arguments& arguments);
bool run_labels(const Arguments& arguments);
bool run_sweep(const Arguments& arguments);
bool run_encoder(const Arguments& arguments);

}  // namespace voxmill::driver
