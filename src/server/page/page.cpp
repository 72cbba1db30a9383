#include "server/page/page.h"

#include "jobs/formats.h"
#include "page_files.h"
#include "server/http/fields.h"
#include "server/reply_values.h"

namespace voxmill {

Response page_file(const std::string& path) {
  if (path.ends_with(".css")) return {200, kPageStyle, "text/css; charset=utf-8"};
  if (path.ends_with(".js")) return {200, kPageScript, "text/javascript; charset=utf-8"};
  const char* policy = "default-src 'self'; media-src blob:; img-src data:; frame-ancestors 'none'";
  return {200, kPageHtml, "text/html; charset=utf-8", {{"Content-Security-Policy", policy}}};
}

Response answer_page(const Service& service, const Request& request, Record& record) {
  Fields fields = Fields::of_query(request.query);
  TranscribeOptions options{.rules = {.redacts_numbers = take_redaction(fields)}};
  for (const auto section : {Option::Section::channels, Option::Section::text}) take_section(fields, section, options);
  const RowOrigin origin{.audio_filepath = fields.take("name")};
  const Transcript transcript = service.transcribe(*service.models.all().front(), service.spool(request), options,
                                                   {Reader::page, true, request.hung_up}, record);
  nlohmann::json files;
  for (const OutputFormat format : kOutputFormats)
    files[std::string(name_of(format))] = render(format, origin, transcript, {});
  return {.body = json_text(files)};
}

}  // namespace voxmill
