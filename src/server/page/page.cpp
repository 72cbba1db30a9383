#include "server/page/page.h"

#include "jobs/formats.h"
#include "page_files.h"
#include "server/http/fields.h"
#include "server/reply_values.h"
#include "text/rules/list_lines.h"
#include "text/rules/phrase_lists.h"

namespace voxmill {
namespace {

// Each value is a line, as in the files of --keyterms and --replace.
void take_lists(Fields& fields, TranscribeOptions& options) {
  std::vector<std::string> terms;
  for (const std::string& line : fields.take_all("keyterm")) terms.push_back(term_of_line(line));
  if (auto list = key_terms_of(terms)) options.recognition.key_terms.push_back(std::move(list));
  std::vector<Replacement> pairs;
  for (const std::string& line : fields.take_all("replace")) {
    const std::optional<Replacement> pair = replacement_of_line(line, {});
    if (!pair) throw Error(ErrorCode::usage, "write the replacement '{:.40}' as PHRASE => REPLACEMENT", line);
    pairs.push_back(*pair);
  }
  if (auto list = replacements_of(pairs)) options.rules.replacements.push_back(std::move(list));
}

}  // namespace

Response page_file(const std::string& path) {
  if (path.ends_with(".css")) return {200, kPageStyle, "text/css; charset=utf-8"};
  if (path.ends_with("/names.js")) return {200, kPageNamesScript, "text/javascript; charset=utf-8"};
  if (path.ends_with(".js")) return {200, kPageScript, "text/javascript; charset=utf-8"};
  const char* policy = "default-src 'self'; media-src blob:; img-src data:; frame-ancestors 'none'";
  return {200, kPageHtml, "text/html; charset=utf-8", {{"Content-Security-Policy", policy}}};
}

Response answer_page(const Service& service, const Request& request, Record& record) {
  Fields fields = Fields::of_query(request.query);
  TranscribeOptions options;
  take_redaction(fields, options.rules.redaction);
  for (const auto section : {Option::Section::channels, Option::Section::speakers, Option::Section::text})
    take_section(fields, section, options);
  take_lists(fields, options);
  const RowOrigin origin{.audio_filepath = fields.take("name")};
  const Transcript transcript = service.transcribe(*service.models.all().front(), service.spool(request), options,
                                                   {Reader::page, true, request.hung_up}, record);
  nlohmann::json files;
  // With the usual labels given as names, every format has them, and the reader can rename a channel too.
  std::vector<std::string> names;
  while (!options.wants_speakers() && std::ssize(names) < transcript.channels)
    names.push_back(fmt::format("channel {}", names.size()));
  for (const OutputFormat format : kOutputFormats) {
    if (format != OutputFormat::rttm || options.wants_speakers() || transcript.channels > 1)
      files[std::string(name_of(format))] = render(format, origin, transcript, names);
  }
  return {.body = json_text(files)};
}

}  // namespace voxmill
