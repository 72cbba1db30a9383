#include "server/openai/audio_reply.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/ascii.h"
#include "models/languages.h"
#include "server/reply_values.h"
#include "text/rules/word_parts.h"
#include "text/subtitles.h"
#include "transcript/segments.h"

namespace voxmill {
namespace {

constexpr const char* kPlainText = "text/plain; charset=utf-8";

double log_probability_of(const Word& word) { return std::log(std::max(word.confidence, 1e-6F)); }

// The API requires fields that tell of its own decoder. Those are empty or zero.
nlohmann::json segment_list(std::span<const Word> words) {
  nlohmann::json list = nlohmann::json::array();
  for (const Segment& segment : segments_of(words)) {
    double log_sum = 0;
    for (const Word& word : segment.words) log_sum += log_probability_of(word);
    list.push_back({{"id", list.size()},
                    {"start", to_thousandths(segment.start)},
                    {"end", to_thousandths(segment.end)},
                    {"text", segment.words.front().follows_closely ? segment.text : ' ' + segment.text},
                    {"avg_logprob", to_thousandths(log_sum / static_cast<double>(segment.words.size()))},
                    {"seek", 0},
                    {"tokens", nlohmann::json::array()},
                    {"temperature", 0.0},
                    {"compression_ratio", 0.0},
                    {"no_speech_prob", 0.0}});
  }
  return list;
}

nlohmann::json word_list(std::span<const Word> words) {
  nlohmann::json list = nlohmann::json::array();
  for (const Word& word : words) {
    const std::string core(parts_of(word.text).core);
    list.push_back({{"word", core.empty()     ? word.text
                             : word.is_masked ? '[' + core + ']'
                                              : core},
                    {"start", to_thousandths(word.start)},
                    {"end", to_thousandths(word.end)}});
  }
  return list;
}

// Each word stands for a token.
nlohmann::json logprob_list(std::span<const Word> words) {
  nlohmann::json list = nlohmann::json::array();
  for (const Word& word : words) {
    const std::string token = list.empty() || word.follows_closely ? word.text : ' ' + word.text;
    list.push_back({{"token", token},
                    {"logprob", to_thousandths(log_probability_of(word))},
                    {"bytes", std::vector<unsigned char>(token.begin(), token.end())}});
  }
  return list;
}

nlohmann::json language_list(const Transcript& transcript) {
  std::vector<std::string> codes = transcript.later_languages;
  if (transcript.language) codes.insert(codes.begin(), *transcript.language);
  nlohmann::json list = nlohmann::json::array();
  for (const std::string& code : codes) {
    const nlohmann::json entry = {{"code", code}};
    if (std::find(list.begin(), list.end(), entry) == list.end()) list.push_back(entry);
  }
  return list;
}

// A, B, ... Z, AA, AB
std::string speaker_letters(int speaker) {
  return (speaker >= 26 ? speaker_letters(speaker / 26 - 1) : "") + static_cast<char>('A' + speaker % 26);
}

nlohmann::json diarized_segments(std::span<const Word> words) {
  nlohmann::json list = nlohmann::json::array();
  for (const Segment& segment : segments_of(words)) {
    list.push_back({{"type", "transcript.text.segment"},
                    {"id", fmt::format("seg_{}", list.size())},
                    {"start", to_thousandths(segment.start)},
                    {"end", to_thousandths(segment.end)},
                    {"text", segment.text},
                    {"speaker", speaker_letters(segment.label())}});
  }
  return list;
}

Response event_stream(nlohmann::json events, nlohmann::json done) {
  done["type"] = "transcript.text.done";
  events.push_back(std::move(done));
  std::string body;
  for (const nlohmann::json& event : events) body += fmt::format("data: {}\n\n", json_text(event));
  return {.body = body + "data: [DONE]\n\n", .content_type = "text/event-stream"};
}

}  // namespace

Response audio_reply(const Transcript& transcript, const AudioReplyForm& form) {
  const std::string text = text_of(transcript.words);
  nlohmann::json reply = {{"text", text}};
  if (!form.is_translation && form.format != "verbose_json") reply["languages"] = language_list(transcript);
  if (form.wants_logprobs) reply["logprobs"] = logprob_list(transcript.words);
  const bool is_diarized = form.format == "diarized_json";
  if (form.is_streamed) {
    const nlohmann::json delta = {{"type", "transcript.text.delta"}, {"delta", text}};
    return event_stream(is_diarized ? diarized_segments(transcript.words) : nlohmann::json::array({delta}),
                        std::move(reply));
  }
  if (form.format == "text") return {200, text + '\n', kPlainText};
  if (form.format == "srt") return {200, srt_of(transcript.words, {}), kPlainText};
  if (form.format == "vtt") return {200, vtt_of(transcript.words, {}), kPlainText};

  if (!form.is_translation)
    reply["usage"] = {{"type", "duration"}, {"seconds", std::llround(std::ceil(transcript.duration))}};
  if (is_diarized) {
    reply.update({{"task", form.is_translation ? "translate" : "transcribe"},
                  {"duration", to_thousandths(transcript.duration)},
                  {"segments", diarized_segments(transcript.words)}});
  }
  if (form.format == "verbose_json") {
    const std::string language = form.is_translation ? "en" : transcript.language.value_or("unknown");
    reply["task"] = form.is_translation ? "translate" : "transcribe";
    reply["language"] = ascii_lower_case(language_name(language));
    reply["duration"] = to_thousandths(transcript.duration);
    reply["segments"] = segment_list(transcript.words);
    if (form.wants_words) reply["words"] = word_list(transcript.words);
  }
  return {.body = json_text(reply)};
}

}  // namespace voxmill
