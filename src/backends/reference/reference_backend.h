#pragma once

#include <memory>

#include "graph/backend.h"

namespace voxmill {

// Plain float32 loops. It loads every weight from the program, so it needs the checkpoint and no compiled file.
std::unique_ptr<Backend> make_reference_backend(const Program& program);

}  // namespace voxmill
