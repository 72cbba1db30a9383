#include "server/openai/audio_routes.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/ascii.h"
#include "models/languages.h"
#include "server/http/multipart.h"
#include "server/openai/audio_reply.h"
#include "text/rules/phrase_lists.h"

namespace voxmill {
namespace {

AudioReplyForm take_reply_form(Fields& fields, AudioTask task, const std::string& model) {
  AudioReplyForm form{
      .format = ascii_lower_case(fields.take("response_format").value_or("json")),
      .is_translation = task == AudioTask::translate,
      .is_streamed = fields.take_flag("stream") && model != "whisper-1"};  // which the API says ignores it
  if (!is_among(form.format, "json text srt vtt verbose_json diarized_json")) {
    throw bad_parameter("response_format", "it must be json, text, srt, vtt, verbose_json or diarized_json");
  }
  if (form.is_streamed && !is_among(form.format, "json text diarized_json")) {
    throw bad_parameter("stream", "it needs json, text or diarized_json");
  }
  const std::vector<std::string> grains = fields.take_all("timestamp_granularities");
  for (const std::string& grain : grains) {
    if (grain != "word" && grain != "segment") throw bad_parameter("timestamp_granularities", "give word or segment");
    form.wants_words |= grain == "word";
  }
  if (form.wants_words && form.format != "verbose_json") {
    throw bad_parameter("timestamp_granularities", "it needs the response_format verbose_json");
  }
  if (form.format != "json") return form;
  for (const std::string& extra : fields.take_all("include")) {
    if (extra != "logprobs") throw bad_parameter("include", "it takes logprobs");
    form.wants_logprobs = true;
  }
  return form;
}

RecognitionOptions take_recognition(Fields& fields, const AudioReplyForm& form,
                                    std::span<const std::string> candidates) {
  RecognitionOptions options{.translate = form.is_translation};
  const std::string language = fields.take("language").value_or(candidates.size() == 1 ? candidates[0] : "");
  if (!leaves_language_open(language)) options.language = language;
  try {
    if (auto terms = key_terms_of(fields.take_all("keywords"))) options.key_terms.push_back(std::move(terms));
  } catch (const Error& error) {
    throw bad_parameter("keywords", error.what());
  }
  return options;
}

}  // namespace

Response answer_audio(const Service& service, AudioTask task, const Request& request, Record& record) {
  Spool audio;
  MultipartForm upload(request.header("content-type"), audio.sink());
  request.read_body(service.most_audio_bytes, [&](std::string_view bytes) { upload.push(bytes); });
  Fields fields = std::move(upload).finish();

  Fields query = Fields::of_query(request.query);
  const std::string name = fields.take("model").value_or("");
  const AudioReplyForm form = take_reply_form(fields, task, name);
  std::vector<std::string> candidates = fields.take_all("languages");
  if (std::ranges::any_of(candidates, leaves_language_open)) candidates.clear();
  TranscribeOptions options{.recognition = take_recognition(fields, form, candidates)};
  take_section(fields, Option::Section::text, options);
  if (form.format == "diarized_json") {
    options.diarizes = true;
    take_section(fields, Option::Section::speakers, options);
    fields.take("chunking_strategy");  // which OpenAI requires of its clients here, and every recording is cut anyway
  }
  for (Fields* each : {&fields, &query}) take_redaction(*each, options.rules.redaction);
  const std::string prompt = fields.take("prompt").value_or("");
  Transcriber& model = service.models.choose(name, options.recognition, !prompt.empty(), candidates);
  // Only Whisper takes a language, and only it takes a prompt.
  if (model.takes_language()) options.recognition.prompt = prompt;
  const bool sets_temperature = fields.take_number("temperature", 0, 1).value_or(0) > 0;
  std::vector<std::string> ignored = fields.names_left();
  if (options.recognition.prompt != prompt) ignored.emplace_back("prompt");
  if (sets_temperature) ignored.emplace_back("temperature");
  std::ranges::copy(query.names_left(), std::back_inserter(ignored));

  const Transcript transcript =
      service.transcribe(model, audio.file(), options, {Reader::openai, true, request.hung_up}, record);
  Response response = audio_reply(transcript, form);
  response.headers["X-Voxmill-Model"] = transcript.model;
  std::vector<std::string> warnings;
  if (!ignored.empty()) warnings.push_back(fmt::format("not carried out: {}", fmt::join(ignored, ", ")));
  if (const auto warning = service.models.warning_for(name, model)) warnings.push_back(*warning);
  if (!model.takes_language() && !options.recognition.language.empty()) warnings.push_back(alphabet_warning(model));
  const auto is_heard = [&](const std::string& language) { return language_code(language) == transcript.language; };
  if (transcript.language && candidates.size() > 1 && std::ranges::none_of(candidates, is_heard)) {
    warnings.push_back(fmt::format("the language is {}, which languages[] does not list", *transcript.language));
  }
  for (const Warning& warning : transcript.warnings) warnings.push_back(warning.code + ": " + warning.message);
  if (!warnings.empty()) response.headers["X-Voxmill-Warnings"] = fmt::format("{}", fmt::join(warnings, " | "));
  return response;
}

}  // namespace voxmill
