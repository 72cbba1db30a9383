#pragma once

#include <nlohmann/json.hpp>
#include <string_view>

namespace voxmill::nemo {

// As much of a tokenizer.json as decoding needs, from SentencePiece's file. Throws bad_model.
nlohmann::json tokenizer_of(std::string_view sentencepiece_model);

}  // namespace voxmill::nemo
