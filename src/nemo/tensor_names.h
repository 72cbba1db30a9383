#pragma once

#include <string>

namespace voxmill::nemo {

// The name that transformers gives one of NeMo's tensors, or nothing for one that recognition does not use.
// Any other, such as an adapter's, throws bad_model, since without it the text would be another model's.
std::string name_in_transformers(const std::string& name);

}  // namespace voxmill::nemo
