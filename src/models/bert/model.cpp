// Devlin et al., "BERT: Pre-training of Deep Bidirectional Transformers for Language Understanding", 2018.

#include "models/bert/model.h"

#include <algorithm>
#include <cmath>
#include <sstream>

#include "base/json_text.h"
#include "models/bert/word_piece.h"
#include "models/settings.h"

namespace voxmill::bert {
namespace {

struct Config {
  explicit Config(const Settings& file)
      : size(file.integer("hidden_size", 1, 8192)),
        layers(file.integer("num_hidden_layers", 1, 128)),
        heads(file.integer("num_attention_heads", 1, size)),
        feed_forward_size(file.integer("intermediate_size", 1, 65536)),
        positions(file.integer("max_position_embeddings", 128, 8192)),  // the longest word must fit
        vocabulary_size(file.integer("vocab_size", 3, 1 << 20)),
        token_types(file.integer("type_vocab_size", 1, 256)),
        epsilon(static_cast<float>(file.number("layer_norm_eps", 0, 1))) {
    file.expect("architectures", nlohmann::json::array({"BertForTokenClassification"}));
    file.expect("hidden_act", "gelu");
    file.expect("position_embedding_type", "absolute");
    file.expect("is_decoder", false);
    if (size % heads != 0) file.refuse("num_attention_heads", "a divisor of hidden_size");
    const Settings names = file.section("id2label");
    do {
      labels.push_back(names.text(std::to_string(labels.size())));
    } while (names.has(std::to_string(labels.size())));
  }

  int size, layers, heads, feed_forward_size, positions, vocabulary_size, token_types;
  float epsilon;
  std::vector<std::string> labels;
};

// Each x is [tokens, size].
struct Layers {
  Builder& g;
  const Config& config;
  int size = config.size;

  Value norm(Value x, const Module& module) const {
    return g.layer_norm(x, (module / "LayerNorm").norm(size), config.epsilon);
  }

  // Every token is of the first type, so that embedding is folded into the positions'.
  Value embed(Value tokens, Value positions, const Module& embeddings) const {
    const auto table = [&](const char* name, int rows) { return (embeddings / name / "weight").matrix(rows, size); };
    Weight folded = table("position_embeddings", config.positions);
    folded.load = [places = folded.load, types = table("token_type_embeddings", config.token_types).load,
                   width = size] {
      std::vector<float> values = places();
      const std::vector<float> type = types();
      for (std::size_t at = 0; at < values.size(); ++at) values[at] += type[at % width];
      return values;
    };
    const Value words = g.gather(g.narrowable_table(table("word_embeddings", config.vocabulary_size)), tokens);
    return norm(g.gather(g.table(folded), positions, words), embeddings);
  }

  Value add_and_norm(Value x, Value hidden, const Module& output) const {
    return norm(g.linear(hidden, (output / "dense").dense(size, hidden.columns), {.residual = x}), output);
  }

  Value block(Value x, const Module& layer) const {
    const Module self = layer / "attention" / "self";
    const auto projection = [&](const char* name) { return (self / name).dense(size, size); };
    const Value qkv =
        g.linear(x, stacked((self / "qkv").name(), {projection("query"), projection("key"), projection("value")}));
    const Value mixed =
        g.attention(self.name(), qkv.slice(0, size), qkv.slice(size, size), qkv.slice(2 * size, size), config.heads);
    x = add_and_norm(x, mixed, layer / "attention" / "output");
    const Affine widen = (layer / "intermediate" / "dense").dense(config.feed_forward_size, size);
    return add_and_norm(x, g.linear(x, widen, {.activation = Activation::gelu}), layer / "output");
  }
};

class Model final : public TokenClassifier {
 public:
  Model(Config config, const std::vector<std::string>& pieces, const Module& root, Capacity capacity)
      : config_(std::move(config)), tokenizer_(pieces), chunks_(capacity.chunks > 0 ? capacity.chunks : 64) {
    Builder g(program_);
    graph_ = g.begin("encoder");
    space_ = g.space(config_.positions);
    tokens_ = g.input("tokens", space_, 1);
    positions_ = g.input("positions", space_, 1);
    const Layers layers{g, config_};
    const Module blocks = root / "bert.encoder.layer";
    Value x = layers.embed(tokens_, positions_, root / "bert.embeddings");
    for (int index = 0; index < config_.layers; ++index) x = layers.block(x, blocks / index);
    (blocks / config_.layers / "output.dense.weight").expect_absent();
    const Affine head = (root / "classifier").dense(static_cast<int>(config_.labels.size()), config_.size);
    choices_ = g.output(g.select("labels", g.linear(x, head, {.keep_float = true})));
  }

  const Program& program() const override { return program_; }
  BatchLimits limits() const override { return {config_.positions, config_.positions, chunks_, chunks_}; }
  std::vector<ChunkShape> shapes() const override { return {{{space_.id, config_.positions}}, {{space_.id, 64}}}; }
  std::span<const std::string> labels() const override { return config_.labels; }

  std::vector<TextChunk> chunks_of(std::string_view text) const override {
    return tokenizer_.chunks_of(text, config_.positions);
  }

  void classify(std::span<TextChunk* const> chunks, Executor& executor) const override {
    std::vector<int> lengths;
    std::vector<int> tokens;
    std::vector<int> positions;
    for (const TextChunk* chunk : chunks) {
      lengths.push_back(0);
      for (const TextToken& token : *chunk) {
        tokens.push_back(token.id);
        positions.push_back(lengths.back()++);
      }
    }
    executor.set_lengths(space_, lengths);
    executor.write_indices(tokens_, tokens);
    executor.write_indices(positions_, positions);
    executor.run(graph_);
    std::span<const float> choices = executor.read(choices_);
    for (TextChunk* chunk : chunks) {
      for (TextToken& token : *chunk) {
        if (!std::isfinite(choices[1])) throw Error(ErrorCode::bad_model, "it gives scores that are not numbers");
        token.label = static_cast<int>(choices[0]);
        token.confidence = std::exp(choices[1]);
        choices = choices.subspan(2);
      }
    }
  }

 private:
  Config config_;
  WordPiece tokenizer_;
  int chunks_;
  Program program_;
  GraphId graph_;
  Space space_;
  Value tokens_, positions_, choices_;
};

}  // namespace

nlohmann::json describe(const std::filesystem::path& folder) {
  const nlohmann::json tokenizer = read_model_json(folder / kFiles[1]);
  const Settings settings(tokenizer, kFiles[1]);
  if (settings.flag("do_lower_case", true)) settings.refuse("do_lower_case", "false");
  settings.expect("strip_accents", nullptr);
  settings.expect("tokenize_chinese_chars", true);
  std::istringstream lines(read_model_text(folder / kFiles[0]));
  nlohmann::json pieces = nlohmann::json::array();
  for (std::string line; std::getline(lines, line);) pieces.push_back(line.substr(0, line.find('\r')));
  return {{"pieces", pieces}};
}

std::unique_ptr<Network> build(const nlohmann::json& description, const Module& root, Capacity capacity) {
  Config config(Settings(description.at("config"), kCheckpointConfig));
  const auto pieces = description.at("pieces").get<std::vector<std::string>>();
  if (std::ssize(pieces) > config.vocabulary_size) throw Error(ErrorCode::bad_model, "its vocabulary is damaged");
  return std::make_unique<Model>(std::move(config), pieces, root, capacity);
}

}  // namespace voxmill::bert
