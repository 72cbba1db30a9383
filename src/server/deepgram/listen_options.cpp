#include "server/deepgram/listen_options.h"

#include <algorithm>
#include <cstdlib>

#include "base/ascii.h"
#include "models/languages.h"
#include "server/http/fields.h"
#include "server/http/message.h"
#include "server/service.h"
#include "text/rules/phrase_lists.h"

namespace voxmill {
namespace {

std::pair<std::string, std::string> split_at(const std::string& text, std::size_t colon) {
  return {text.substr(0, colon), colon == std::string::npos ? "" : text.substr(colon + 1)};
}

class ListenQuery {
 public:
  explicit ListenQuery(std::string_view query) : fields_(Fields::of_query(query)) {}

  ListenOptions read(const ServedModels& models) && {
    read_layout();
    read_audio();
    read_speakers();
    read_terms();
    read_replacements();
    read_masks();
    read_model(models);
    read_delivery();
    fields_.take_all("mip_opt_out");  // nothing is ever kept for training
    for (const std::string& name : fields_.names_left()) warn(name, "this server does not carry out this option");
    return std::move(options_);
  }

 private:
  void warn(const std::string& parameter, std::string message) {
    options_.warnings.push_back({parameter, "unsupported", std::move(message)});
  }

  template <typename Make>
  static void add_phrases(const std::string& parameter, PhraseLists& lists, Make make) {
    try {
      if (auto list = make()) lists.push_back(std::move(list));
    } catch (const Error& error) {
      throw bad_parameter(parameter, error.what());
    }
  }

  void read_layout() {
    TextRules& rules = options_.transcription.rules;
    const bool is_smart = fields_.take_flag("smart_format");
    take_section(fields_, Option::Section::text, options_.transcription);
    rules.numerals |= is_smart;
    options_.wants_paragraphs = fields_.take_flag("paragraphs") || is_smart;
    options_.punctuates = fields_.take_flag("punctuate") || options_.wants_paragraphs || rules.dictation;
    options_.wants_utterances = fields_.take_flag("utterances");
    if (const auto pause = fields_.take_number("utt_split", 0, 3600)) {
      options_.utterance_pause_seconds = *pause;
      if (!options_.wants_utterances) warn("utt_split", "it does nothing without utterances=true");
    }
  }

  void read_audio() {
    take_section(fields_, Option::Section::channels, options_.transcription);
    const std::string encoding = ascii_lower_case(fields_.take("encoding").value_or(""));
    const auto rate = static_cast<int>(fields_.take_number("sample_rate", 1, 1'000'000).value_or(0));
    const auto channels = static_cast<int>(fields_.take_number("channels", 1, kMaxChannels).value_or(0));
    if (encoding.empty() && rate + channels > 0) {
      warn(rate > 0 ? "sample_rate" : "channels", "without encoding, the audio's own header counts");
    }
    // These come in containers, which say all that is needed.
    if (encoding.empty() || is_among(encoding, "flac opus ogg-opus speex amr-nb amr-wb")) return;
    if (encoding == "linear16" && rate == 0) {
      return warn("encoding", "without sample_rate, the audio must have a header");
    }
    try {
      options_.transcription.audio.raw = completed({encoding, rate, channels});
    } catch (const Error& error) {
      throw bad_parameter("encoding", error.what());
    }
  }

  void read_speakers() {
    take_section(fields_, Option::Section::speakers, options_.transcription);
    const std::optional<std::string> version = fields_.take("diarize_model");
    if (!version) return;
    if (!is_among(ascii_lower_case(*version), "latest v1 v2"))
      throw bad_parameter("diarize_model", "it must be latest, v1 or v2");
    options_.transcription.diarizes = true;
  }

  void read_terms() {
    PhraseLists& lists = options_.transcription.recognition.key_terms;
    add_phrases("keyterm", lists, [&] { return key_terms_of(fields_.take_all("keyterm")); });
    std::vector<std::string> keywords;
    bool has_weights = false;
    for (const std::string& keyword : fields_.take_all("keywords")) {
      const auto [word, weight] = split_at(keyword, keyword.rfind(':'));
      char* end = nullptr;
      const bool is_boost = std::strtod(weight.c_str(), &end) > 0;
      const bool has_weight = !weight.empty() && *end == '\0';
      has_weights |= has_weight;
      if (!has_weight || is_boost) keywords.push_back(has_weight ? word : keyword);
    }
    if (has_weights) warn("keywords", "all positive weights count alike, and no word is suppressed");
    add_phrases("keywords", lists, [&] { return key_terms_of(keywords); });
  }

  void read_replacements() {
    std::vector<std::pair<std::string, std::string>> pairs;
    for (const std::string& pair : fields_.take_all("replace")) pairs.push_back(split_at(pair, pair.find(':')));
    add_phrases("replace", options_.transcription.rules.replacements, [&] { return replacements_of(pairs); });
  }

  void read_masks() {
    TextRules& rules = options_.transcription.rules;
    take_redaction(fields_, rules.redaction);
    rules.masks_profanity = fields_.take_flag("profanity_filter");
    rules.drops_fillers = !fields_.take_flag("filler_words");
  }

  void read_model(const ServedModels& models) {
    const std::vector<std::string> candidates = fields_.take_all("detect_language");
    const std::optional<std::string> language = fields_.take("language");
    const bool detects = !candidates.empty() && ascii_lower_case(candidates[0]) != "false";
    const bool is_open = detects || leaves_language_open(language.value_or(""));
    if (!is_open) options_.transcription.recognition.language = language.value_or("");

    const std::string given = fields_.take("model").value_or("");
    // Deepgram has a model of its own by that name.
    const std::string name = ascii_lower_case(given) == "base" ? "base-general" : given;
    options_.model = &models.choose(name, options_.transcription.recognition, detects || family_of(name) == "whisper");
    const std::string chosen = bare_name_of(*options_.model);
    if (const auto warning = models.warning_for(name, *options_.model)) warn("model", *warning);
    const std::string version = fields_.take("version").value_or("latest");
    if (version != "latest" && version != revision_of(*options_.model)) warn("version", "the loaded revision ran");

    options_.detects_language = detects;
    if (!options_.model->takes_language()) {
      if (detects) warn("detect_language", chosen + " follows the language spoken, but cannot name it");
      if (language && !is_open) warn("language", alphabet_warning(*options_.model));
    } else if (detects && ascii_lower_case(candidates[0]) != "true") {
      warn("detect_language", "the language is detected among all that the model knows, not only those listed");
    }
  }

  void read_delivery() {
    options_.tags = fields_.take_all("tag");
    for (const std::string& pair : fields_.take_all("extra")) options_.extra.insert(split_at(pair, pair.find(':')));
    options_.callback = fields_.take("callback").value_or("");
    const std::string method = ascii_lower_case(fields_.take("callback_method").value_or("post"));
    if (method != "post" && method != "put") throw bad_parameter("callback_method", "it must be POST or PUT");
    options_.callback_method = method == "put" ? "PUT" : "POST";
  }

  Fields fields_;
  ListenOptions options_;
};

}  // namespace

ListenOptions parse_listen_options(std::string_view query, const ServedModels& models) {
  return ListenQuery(query).read(models);
}

}  // namespace voxmill
