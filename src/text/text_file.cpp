#include "text/text_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "base/bundles.h"
#include "base/error.h"

namespace voxmill {
namespace {

constexpr std::string_view kUtf8Mark = "\xef\xbb\xbf";

Error broken_utf16() {
  return {ErrorCode::unreadable, "is not valid UTF-16, though it is marked so; save it as UTF-8"};
}

}  // namespace

TextFile::TextFile(const std::filesystem::path& path) : file_(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY)) {
  struct stat status {};
  if (!file_ || ::fstat(file_.get(), &status) != 0) throw path_error(errno);
  if (S_ISREG(status.st_mode)) bytes_left_ = status.st_size;
  while (undecoded_.size() < kUtf8Mark.size() && read_bytes()) {
  }
  if (const std::string_view advice = advice_on_bundle(undecoded_); !advice.empty()) {
    throw Error(ErrorCode::unreadable, "{}", advice);
  }
  if (undecoded_.starts_with("\xff\xfe") || undecoded_.starts_with("\xfe\xff")) {
    iconv_t opened = iconv_open("UTF-8", "UTF-16");
    if (std::intptr_t(opened) == -1)
      throw Error(ErrorCode::unreadable, "this system reads no UTF-16; save it as UTF-8");
    utf16_.reset(opened);
  }
  decode();
  if (text_.starts_with(kUtf8Mark)) text_.erase(0, kUtf8Mark.size());
  if (text_.find('\0') < std::max<std::size_t>(text_.find_first_of("\r\n"), 4)) {
    throw Error(ErrorCode::unreadable, "is not text, or is UTF-16 with no byte-order mark; save it as UTF-8");
  }
}

bool TextFile::read_bytes() {
  std::string bytes(1 << 16, '\0');
  ssize_t count = 0;
  while ((count = ::read(file_.get(), bytes.data(), bytes.size())) < 0) {
    if (errno != EINTR) throw path_error(errno);
  }
  // A run that reads its own results, as through tee, would never end.
  if (bytes_left_ && (*bytes_left_ -= count) < 0) {
    throw Error(ErrorCode::unreadable, "grew while it was read, so the rest was left; write results to another file");
  }
  undecoded_.append(bytes, 0, count);
  return count > 0;
}

void TextFile::decode() {
  position_ = 0;
  if (!utf16_) {
    text_ = std::exchange(undecoded_, "");
    return;
  }
  text_.resize(2 * undecoded_.size());
  char* from = undecoded_.data();
  char* to = text_.data();
  std::size_t left = undecoded_.size();
  std::size_t room = text_.size();
  if (iconv(utf16_.get(), &from, &left, &to, &room) == SIZE_MAX && errno != EINVAL) throw broken_utf16();
  text_.resize(text_.size() - room);
  undecoded_.erase(0, undecoded_.size() - left);
}

bool TextFile::refill() {
  while (position_ == text_.size()) {
    if (!read_bytes()) {
      if (!undecoded_.empty()) throw broken_utf16();
      return false;
    }
    decode();
  }
  return true;
}

std::optional<std::string> TextFile::whole(std::size_t most_bytes) {
  std::string all;
  for (; refill(); position_ = text_.size()) {
    if ((all += text_).size() > most_bytes) return std::nullopt;
  }
  return all;
}

bool TextFile::read_line(std::string& line) {
  if (std::exchange(is_after_carriage_return_, false) && refill() && text_[position_] == '\n') ++position_;
  if (!refill()) return false;
  for (bool has_ended = false; !has_ended && refill();) {
    const std::size_t end = std::min(text_.find_first_of("\r\n", position_), text_.size());
    line.append(text_, position_, std::min(end - position_, kMaxLineBytes + 1 - line.size()));
    has_ended = end < text_.size();
    is_after_carriage_return_ = has_ended && text_[end] == '\r';
    position_ = end + (has_ended ? 1 : 0);
  }
  // On any line, as files are joined with cat.
  if (line.starts_with(kUtf8Mark)) line.erase(0, kUtf8Mark.size());
  return true;
}

const std::string* TextFile::peek(std::size_t ahead) {
  while (lines_.size() <= ahead) {
    std::string line;
    if (!read_line(line)) return nullptr;
    lines_.push_back(std::move(line));
  }
  return &lines_[ahead];
}

void TextFile::skip(std::size_t lines) {
  for (; lines > 0 && peek() != nullptr; --lines, ++line_number_) lines_.pop_front();
}

}  // namespace voxmill
