#include "server/deepgram/listen_reply.h"

#include <algorithm>
#include <utility>

#include "server/reply_values.h"
#include "text/paragraphs.h"
#include "text/rules/word_parts.h"
#include "text/unicode.h"
#include "transcript/segments.h"

namespace voxmill {
namespace {

using Json = nlohmann::json;
using Words = std::span<const Word>;

std::string bare_word(const Word& word) {
  const std::string_view core = parts_of(word.text).core;
  if (core.empty()) return word.text;
  if (word.is_masked) return fmt::format("[{}]", core);
  std::u32string letters = decode_utf8(core);
  for (char32_t& letter : letters) letter = to_small(letter);
  return encode_utf8(letters);
}

// Where two voices overlap, the last word is not always the last to end.
double end_of(Words words) { return std::ranges::max_element(words, {}, &Word::end)->end; }

// The fields that an alternative and an utterance share.
Json stretch_of(Words words, bool punctuates) {
  std::vector<Word> written(words.begin(), words.end());
  Json listed = Json::array();
  double confidence = 0;
  for (Word& word : written) {
    const std::string bare = bare_word(word);
    Json& entry = listed.emplace_back();
    entry["word"] = bare;
    entry["start"] = to_thousandths(word.start);
    entry["end"] = to_thousandths(word.end);
    entry["confidence"] = to_thousandths(word.confidence);
    if (word.speaker >= 0)
      entry.update({{"speaker", word.speaker}, {"speaker_confidence", to_thousandths(word.speaker_confidence)}});
    if (punctuates) entry["punctuated_word"] = word.text;
    if (!punctuates) word.text = bare;
    confidence += word.confidence / static_cast<double>(words.size());
  }
  Json stretch = {{"transcript", text_of(written)}, {"confidence", to_thousandths(confidence)}};
  stretch["words"] = std::move(listed);
  return stretch;
}

Json paragraph_block(Words words) {
  Json paragraphs = Json::array();
  std::string text;
  int last_speaker = -1;
  for (const Words paragraph : paragraphs_in(words)) {
    Json sentences = Json::array();
    for (const Segment& sentence : segments_of(paragraph)) {
      sentences.push_back(
          {{"text", sentence.text}, {"start", to_thousandths(sentence.start)}, {"end", to_thousandths(sentence.end)}});
    }
    paragraphs.push_back({{"sentences", sentences},
                          {"num_words", paragraph.size()},
                          {"start", to_thousandths(paragraph.front().start)},
                          {"end", to_thousandths(end_of(paragraph))}});
    const int speaker = paragraph.front().speaker;
    if (speaker >= 0) paragraphs.back()["speaker"] = speaker;
    text += text.empty() ? "\n" : "\n\n";
    if (speaker != std::exchange(last_speaker, speaker)) text += fmt::format("Speaker {}: ", speaker);
    text += text_of(paragraph);
  }
  return {{"transcript", text}, {"paragraphs", paragraphs}};
}

Json utterances_of(const std::vector<std::vector<Word>>& channels, const ListenOptions& options) {
  std::multimap<double, Words> by_start;
  for (Words left : channels) {
    while (!left.empty()) {
      std::size_t count = 1;
      for (double end = left[0].end; count < left.size(); end = std::max(end, left[count++].end)) {
        if (left[count].start - end > options.utterance_pause_seconds || left[count].speaker != left[0].speaker) break;
      }
      by_start.emplace(left.front().start, left.first(count));
      left = left.subspan(count);
    }
  }
  Json utterances = Json::array();
  for (const auto& [start, words] : by_start) {
    utterances.push_back(stretch_of(words, options.punctuates));
    utterances.back().update({{"id", random_uuid()},
                              {"start", to_thousandths(start)},
                              {"end", to_thousandths(end_of(words))},
                              {"channel", words.front().channel}});
    if (words.front().speaker >= 0) utterances.back()["speaker"] = words.front().speaker;
  }
  return utterances;
}

Json metadata_of(const Transcript& transcript, const ListenOptions& options) {
  const std::string uuid = uuid_of_name(options.model->model_name());
  Json metadata = {{"transaction_key", "deprecated"},
                   {"created", utc_now()},
                   {"duration", to_thousandths(transcript.duration)},
                   {"channels", transcript.channels},
                   {"models", Json::array({uuid})}};
  metadata["model_info"][uuid] = {
      {"name", bare_name_of(*options.model)}, {"version", revision_of(*options.model)}, {"arch", "voxmill"}};
  if (!options.tags.empty()) metadata["tags"] = options.tags;
  if (!options.extra.empty()) metadata["extra"] = options.extra;
  for (const auto& [parameter, type, message] : options.warnings) {
    metadata["warnings"].push_back({{"parameter", parameter}, {"type", type}, {"message", message}});
  }
  for (const Warning& warning : transcript.warnings) {
    metadata["warnings"].push_back({{"parameter", "audio"},
                                    {"type", warning.code},
                                    {"message", warning.message},
                                    {"channel", warning.channel ? Json(*warning.channel) : Json()}});
  }
  return metadata;
}

}  // namespace

std::string listen_reply(const Transcript& transcript, const ListenOptions& options, const std::string& request_id,
                         const std::string& sha256) {
  std::vector<std::vector<Word>> channels(transcript.channels);
  for (const Word& word : transcript.words) channels[word.channel].push_back(word);

  Json reply;
  reply["metadata"] = metadata_of(transcript, options);
  reply["metadata"].update({{"request_id", request_id}, {"sha256", sha256}});
  for (std::size_t number = 0; const std::vector<Word>& words : channels) {
    Json& channel = reply["results"]["channels"].emplace_back();
    Json& alternative = channel["alternatives"].emplace_back(stretch_of(words, options.punctuates));
    if (options.wants_paragraphs) alternative["paragraphs"] = paragraph_block(words);
    const std::string& own = transcript.channel_languages[number++];
    if (options.detects_language && transcript.language) {
      channel["detected_language"] = own.empty() ? *transcript.language : own;
    }
  }
  if (options.wants_utterances) reply["results"]["utterances"] = utterances_of(channels, options);
  return json_text(reply);
}

}  // namespace voxmill
