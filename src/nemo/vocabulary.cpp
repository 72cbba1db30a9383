#include "nemo/vocabulary.h"

#include <protozero/pbf_reader.hpp>
#include <string>

#include "base/error.h"

namespace voxmill::nemo {
namespace {

// The numbers of sentencepiece_model.proto.
constexpr auto kPieceField = protozero::tag_and_type(1, protozero::pbf_wire_type::length_delimited);
constexpr auto kPieceText = protozero::tag_and_type(1, protozero::pbf_wire_type::length_delimited);
constexpr auto kPieceType = protozero::tag_and_type(3, protozero::pbf_wire_type::varint);
enum class PieceType { normal = 1, unknown, control, user_defined, unused, byte };

struct Piece {
  std::string text;
  PieceType type = PieceType::normal;
};

Piece read_piece(protozero::pbf_reader fields) {
  Piece piece;
  while (fields.next()) {
    if (fields.tag_and_type() == kPieceText) {
      piece.text = fields.get_string();
    } else if (fields.tag_and_type() == kPieceType) {
      piece.type = static_cast<PieceType>(fields.get_enum());
    } else {
      fields.skip();
    }
  }
  return piece;
}

}  // namespace

nlohmann::json tokenizer_of(std::string_view sentencepiece_model) try {
  nlohmann::json vocabulary = nlohmann::json::object();
  nlohmann::json specials = nlohmann::json::array();
  for (protozero::pbf_reader fields(sentencepiece_model.data(), sentencepiece_model.size()); fields.next();) {
    if (fields.tag_and_type() != kPieceField) {
      fields.skip();
      continue;
    }
    const Piece piece = read_piece(fields.get_message());
    if (piece.type == PieceType::byte) {
      throw Error(ErrorCode::bad_model, "its tokenizer has byte_fallback, which voxmill does not decode for Parakeet");
    }
    const std::size_t id = vocabulary.size();
    if (!vocabulary.emplace(piece.text, id).second) throw Error(ErrorCode::bad_model, "its tokenizer is damaged");
    if (piece.type != PieceType::normal && piece.type != PieceType::user_defined) {
      specials.push_back({{"id", id}, {"content", piece.text}, {"special", true}});
    }
  }
  return {{"model", {{"vocab", vocabulary}}}, {"added_tokens", specials}};
} catch (const protozero::exception&) {
  throw Error(ErrorCode::bad_model, "its tokenizer is damaged");
}

}  // namespace voxmill::nemo
