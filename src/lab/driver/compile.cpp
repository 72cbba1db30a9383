#include "lab/driver/commands.h"

namespace voxmill::driver {

bool run_compile(const Arguments& arguments) {
  const std::filesystem::path checkpoint = arguments.paths[0];
  try {
    compile_checkpoint(checkpoint, {checkpoint.filename(), "local", arguments.precisions.front(), arguments.device},
                       arguments.paths[1], {}, arguments.compile_options);
  } catch (const Error& error) {
    throw naming_model(error, arguments.paths[0]);
  }
  return true;
}

}  // namespace voxmill::driver
