#pragma once

#include "base/tensor_file.h"

namespace voxmill {

// A dictionary of tensors as torch.save writes it: a ZIP archive of a pickle and each tensor's storage.
// Nothing in it is run, and every tensor is checked to lie within its storage. Failures throw bad_model.
TensorFile read_pytorch(ModelFile file);

}  // namespace voxmill
