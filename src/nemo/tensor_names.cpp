#include "nemo/tensor_names.h"

#include <regex>
#include <utility>

#include "base/error.h"

namespace voxmill::nemo {

std::string name_in_transformers(const std::string& name) {
  static const std::regex kUnused(R"((preprocessor|ctc_decoder)\..*|.*\.num_batches_tracked)");
  static const std::string kLayer = R"((encoder\.layers\.\d+)\.)";
  static const std::pair<std::regex, const char*> kRules[] = {
      {std::regex(R"(encoder\.pre_encode\.conv\.([02356]\.\w+))"), "encoder.subsampling.layers.$1"},
      {std::regex(R"(encoder\.pre_encode\.out\.(\w+))"), "encoder.subsampling.linear.$1"},
      {std::regex(kLayer + R"((norm_\w+|feed_forward\d\.linear\d|conv\.\w+wise_conv\d?)\.\w+)"), "$&"},
      {std::regex(kLayer + R"(conv\.batch_norm\.(\w+))"), "$1.conv.norm.$2"},
      {std::regex(kLayer + R"(self_attn\.linear_(q|k|v|o)(ut)?\.(\w+))"), "$1.self_attn.$2_proj.$4"},
      {std::regex(kLayer + R"(self_attn\.linear_pos\.weight)"), "$1.self_attn.relative_k_proj.weight"},
      {std::regex(kLayer + R"(self_attn\.pos_(bias_[uv]))"), "$1.self_attn.$2"},
      {std::regex(R"(decoder\.decoder_layers\.0\.(\w+))"), "ctc_head.$1"},
      {std::regex(R"(decoder\.prediction\.embed\.weight)"), "decoder.embedding.weight"},
      {std::regex(R"(decoder\.prediction\.dec_rnn\.(lstm\.\w+_[ih]h_l\d))"), "decoder.$1"},
      {std::regex(R"(joint\.pred\.(\w+))"), "decoder.decoder_projector.$1"},
      {std::regex(R"(joint\.enc\.(\w+))"), "encoder_projector.$1"},
      {std::regex(R"(joint\.joint_net\.[12]\.(\w+))"), "joint.head.$1"},  // after a dropout layer, or none
  };
  if (std::regex_match(name, kUnused)) return "";
  for (const auto& [pattern, form] : kRules) {
    if (std::smatch match; std::regex_match(name, match, pattern)) return match.format(form);
  }
  throw Error(ErrorCode::bad_model, "it has the tensor {:.200}, for which a plain FastConformer has no place", name);
}

}  // namespace voxmill::nemo
