#include "jobs/shard.h"

#include "hub/file_hash.h"
#include "jobs/paths.h"

namespace voxmill {

bool Shard::holds(const Input& input) const {
  if (count == 1 || input.hides_others) return true;
  return static_cast<int>(short_hash(confine(input.output_name).native()) % count) == index;
}

}  // namespace voxmill
