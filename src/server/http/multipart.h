#pragma once

#include "server/http/fields.h"
#include "server/http/message.h"

namespace voxmill {

// Reads multipart/form-data as it arrives. The part named "file" goes to a sink, and the others are kept. Beast has no
// such reader. All throw HttpError.
class MultipartForm {
 public:
  static constexpr std::size_t kMostFieldBytes = 1 << 20;  // in all, with their headers

  MultipartForm(std::string_view content_type, BodySink file);

  void push(std::string_view bytes);
  Fields finish() &&;

 private:
  enum class Place { preamble, after_boundary, headers, content, epilogue };

  // Each returns whether it has come to another place.
  bool read_content();
  bool read_after_boundary();
  bool read_headers();

  void count_field_bytes(std::size_t count);

  BodySink file_;
  std::string boundary_;
  std::string unread_ = "\r\n";  // so that the first boundary looks like the others
  Place place_ = Place::preamble;
  std::string name_;
  std::string value_;
  Fields fields_;
  std::size_t field_bytes_ = 0;
  bool has_file_ = false;
};

}  // namespace voxmill
