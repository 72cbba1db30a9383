#include "models/whisper/config.h"

#include <cmath>

#include "base/checkpoint.h"
#include "base/error.h"
#include "base/json_text.h"
#include "models/languages.h"
#include "models/settings.h"

namespace voxmill::whisper {
namespace {

constexpr int kMaxVocabulary = 1 << 18;
constexpr int kLeastMultilingualVocabulary = 51865;

// Each costs word times a pass over its keys.
constexpr int kMostAlignmentHeads = 32;

// The tokens that are not text, and the text ones in order. Their alphabet has no space, so a space can part them.
std::pair<nlohmann::json, std::string> read_tokens(const std::filesystem::path& path) {
  const nlohmann::json tokenizer = read_model_json(path);
  try {
    nlohmann::json special = nlohmann::json::object();
    for (const nlohmann::json& added : tokenizer.at("added_tokens")) {
      const std::string name = added.at("content");
      if (name.find('.') == std::string::npos) special[name] = added.at("id");  // timestamps are never decoded
    }
    const std::size_t count = Settings(special, kCheckpointTokenizer).integer("<|endoftext|>", 256, kMaxVocabulary);
    std::map<std::size_t, std::string> by_id;
    for (const auto& [piece, id] : tokenizer.at("model").at("vocab").get_ref<const nlohmann::json::object_t&>()) {
      if (id.get<std::size_t>() < count) by_id[id] = piece;
    }
    if (by_id.size() != count) {
      throw Error(ErrorCode::bad_model, "{} has {} tokens before <|endoftext|>, whose id is {}", kCheckpointTokenizer,
                  by_id.size(), count);
    }
    std::string pieces;
    for (const auto& [id, piece] : by_id) pieces += piece + ' ';
    return {special, pieces};
  } catch (const nlohmann::json::exception&) {
    throw Error(ErrorCode::bad_model, "{} does not hold a BPE vocabulary", kCheckpointTokenizer);
  }
}

// transformers writes null or [] for a setting that is not used.
nlohmann::json without_unset(const nlohmann::json& settings, const char* file) {
  if (!settings.is_object()) throw Error(ErrorCode::bad_model, "{} does not hold a JSON object", file);
  nlohmann::json kept = nlohmann::json::object();
  for (const auto& [key, value] : settings.items()) {
    if (!value.empty() && key != "mel_filters" && key != "lang_to_id") kept[key] = value;
  }
  return kept;
}

MelConfig read_mel_config(const Settings& features, int bins) {
  features.expect("chunk_length", 30);
  return {.sample_rate = features.integer("sampling_rate", 16000, 16000),
          .window = features.integer("n_fft", 400, 400),
          .hop = features.integer("hop_length", 160, 160),
          .fft_size = 400,
          .bins = features.integer("feature_size", bins, bins),
          .mirrors = true,
          .has_periodic_window = true,
          .added_power = 1e-30F,
          .scale = static_cast<float>(1 / (4 * std::log(10.0)))};
}

Stack read_stack(const Settings& model, const std::string& name, int size) {
  const Stack stack{model.integer(name + "_layers", 1, 128), model.integer(name + "_attention_heads", 1, 128),
                    model.integer(name + "_ffn_dim", 1, 32768)};
  if (size % stack.heads != 0) model.refuse("d_model", "a multiple of " + name + "_attention_heads");
  return stack;
}

SpecialTokens read_special_tokens(const nlohmann::json& ids, int vocabulary_size, bool is_multilingual) {
  const Settings settings(ids, kCheckpointTokenizer);
  const int end = settings.integer("<|endoftext|>", 256, vocabulary_size - 1);
  const auto id_of = [&](const std::string& name) { return settings.integer(name, end + 1, vocabulary_size - 1); };
  SpecialTokens tokens{end,
                       id_of("<|startoftranscript|>"),
                       id_of("<|translate|>"),
                       id_of("<|transcribe|>"),
                       id_of("<|startofprev|>"),
                       id_of(settings.has("<|nocaptions|>") ? "<|nocaptions|>" : "<|nospeech|>"),
                       id_of("<|notimestamps|>")};
  if (!is_multilingual) return tokens;
  for (const auto& [name, id] : ids.items()) {
    const std::string code = name.size() > 4 ? name.substr(2, name.size() - 4) : "";
    if (language_code(code) == code) tokens.languages[code] = id_of(name);
  }
  tokens.languages["en"] = id_of("<|en|>");
  return tokens;
}

// Where none are given, the upper half of the layers serve.
std::map<int, std::vector<int>> read_alignment_heads(const nlohmann::json& generation, const Stack& decoder) {
  std::vector<std::pair<int, int>> heads;
  if (generation.contains("alignment_heads")) {
    const auto is_below = [](const nlohmann::json& value, int end) {
      return value.is_number_unsigned() && value.get<std::uint64_t>() < static_cast<std::uint64_t>(end);
    };
    for (const nlohmann::json& pair : generation["alignment_heads"]) {
      if (!pair.is_array() || pair.size() != 2 || !is_below(pair[0], 128) || !is_below(pair[1], decoder.heads)) {
        Settings(generation, kCheckpointGeneration).refuse("alignment_heads", "pairs of a layer and a head");
      }
      // A distilled model may keep its teacher's list.
      if (is_below(pair[0], decoder.layers)) heads.emplace_back(pair[0], pair[1]);
    }
  }
  if (heads.empty()) {
    for (int at = decoder.layers / 2 * decoder.heads; at < decoder.layers * decoder.heads; ++at) {
      heads.emplace_back(at / decoder.heads, at % decoder.heads);
    }
  }
  std::map<int, std::vector<int>> by_layer;
  const std::size_t step = divide_up<std::size_t>(heads.size(), kMostAlignmentHeads);
  for (std::size_t at = 0; at < heads.size(); at += step) by_layer[heads[at].first].push_back(heads[at].second);
  return by_layer;
}

// Older fine-tunes fix their language and task as pairs of a position and a token.
bool is_forced(const nlohmann::json& generation, int token) {
  const nlohmann::json pairs = generation.value("forced_decoder_ids", nlohmann::json::array());
  return std::any_of(pairs.begin(), pairs.end(), [&](const nlohmann::json& pair) {
    return pair.is_array() && pair.size() == 2 && pair[1] == token;
  });
}

std::string read_fixed_language(const nlohmann::json& settings, const SpecialTokens& tokens) {
  const Settings generation(settings, kCheckpointGeneration);
  if (tokens.languages.empty()) return "en";
  if (!generation.has("language")) {
    for (const auto& [code, token] : tokens.languages) {
      if (is_forced(settings, token)) return code;
    }
    return {};
  }
  std::string name = generation.text("language");
  std::erase_if(name, [](char c) { return c == '<' || c == '|' || c == '>'; });
  const std::optional<std::string> code = language_code(name);
  if (!code || !tokens.languages.contains(*code)) generation.refuse("language", "one of the model's languages");
  return *code;
}

}  // namespace

nlohmann::json describe(const std::filesystem::path& folder) {
  std::error_code ignored;
  // Older checkpoints keep these settings in config.json.
  const char* generation = exists(folder / kCheckpointGeneration, ignored) ? kCheckpointGeneration : kCheckpointConfig;
  if (!exists(folder / kCheckpointTokenizer, ignored)) {
    throw Error(ErrorCode::bad_model, "it has no {}; copy that of the model that it was tuned from",
                kCheckpointTokenizer);
  }
  const auto [special, pieces] = read_tokens(folder / kCheckpointTokenizer);
  return {{"features", without_unset(read_feature_settings(folder), kCheckpointOlderProcessor)},
          {"generation", without_unset(read_model_json(folder / generation), generation)},
          {"special_tokens", special},
          {"pieces", pieces}};
}

Config read_config(const nlohmann::json& description) {
  const Settings model(description.at("config"), kCheckpointConfig);
  const Settings generation(description.at("generation"), kCheckpointGeneration);
  Config config{.mel = read_mel_config({description.at("features"), kCheckpointOlderProcessor},
                                       model.integer("num_mel_bins", 8, 256)),
                .size = model.integer("d_model", 2, 8192),
                .vocabulary_size = model.integer("vocab_size", 256, kMaxVocabulary),
                .positions = model.integer("max_target_positions", 16, 1024),
                .has_own_output_matrix = !model.flag("tie_word_embeddings", true)};
  config.encoder = read_stack(model, "encoder", config.size);
  config.decoder = read_stack(model, "decoder", config.size);
  model.expect("max_source_positions", kWindowRows);
  model.expect("activation_function", "gelu");
  model.expect("scale_embedding", false);

  config.pieces = description.at("pieces");
  config.tokens =
      read_special_tokens(description.at("special_tokens"), config.vocabulary_size,
                          generation.flag("is_multilingual", config.vocabulary_size >= kLeastMultilingualVocabulary));
  const auto token_list = [&](const char* key) {
    return generation.has(key) ? generation.integers(key, 0, config.vocabulary_size - 1) : std::vector<int>();
  };
  config.suppressed = token_list("suppress_tokens");
  config.suppressed_first = token_list("begin_suppress_tokens");
  config.alignment_heads = read_alignment_heads(description.at("generation"), config.decoder);
  config.fixed_language = read_fixed_language(description.at("generation"), config.tokens);
  config.always_translates = generation.has("task") ? generation.text("task") == "translate"
                                                    : is_forced(description.at("generation"), config.tokens.translate);
  return config;
}

}  // namespace voxmill::whisper
