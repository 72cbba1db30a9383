#pragma once

// The commands of voxmill-core. Each returns whether all went well, and throws if it could not run.

#include <cstdio>
#include <nlohmann/json.hpp>

#include "base/json_text.h"
#include "lab/driver/arguments.h"

namespace voxmill::driver {

bool run_transcribe(const Arguments& arguments);
bool run_compile(const Arguments& arguments);
bool run_op_checks(const Arguments& arguments);
bool run_verify(const Arguments& arguments);
bool run_tokens(const Arguments& arguments);
bool run_labels(const Arguments& arguments);
bool run_voices(const Arguments& arguments);
bool run_embeddings(const Arguments& arguments);
bool run_sweep(const Arguments& arguments);
bool run_encoder(const Arguments& arguments);

// It is flushed, so that a run that is stopped keeps what it had measured.
inline void print_json_line(const nlohmann::json& object) {
  std::puts(json_text(object).c_str());
  std::fflush(stdout);
}

}  // namespace voxmill::driver
