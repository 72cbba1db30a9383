// The pretended GPUs, and the counters of what they did.
#pragma once

#include <stand_in.h>

namespace stand_in {

int setting(const char* name, int otherwise);
int device_count();
int current_device();
int device_major();
size_t device_bytes();
bool has_faulted();
void tally(int64_t Counts::*counter, size_t amount = 1);

}  // namespace stand_in
