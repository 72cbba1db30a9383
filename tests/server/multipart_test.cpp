#include "server/http/multipart.h"

#include <gmock/gmock.h>

#include "support/seeded_check.h"

namespace voxmill {
namespace {

constexpr const char* kFormType = R"(Multipart/Form-Data; charset=utf-8; boundary="edge")";

std::string form_with(const std::string& file, const std::string& prompt) {
  return "--edge\r\nContent-Disposition: form-data; filename=\"a;name=b.wav\"; name=\"file\"\r\n\r\n" + file +
         "\r\n--edge\r\ncontent-disposition: form-data; name=prompt\r\n\r\n" + prompt + "\r\n--edge--";
}

std::pair<std::string, std::string> read_form(std::string_view body, std::size_t piece) {
  std::string file;
  MultipartForm form(kFormType, [&](std::string_view bytes) { file += bytes; });
  for (std::size_t at = 0; at < body.size(); at += piece) form.push(body.substr(at, piece));
  std::string prompt = std::move(form).finish().take("prompt").value_or("");
  return {file, prompt};
}

TEST(MultipartForm, GivesTheSameBytesHoweverTheyArrive) {
  EXPECT_TRUE(test::seeded_check([] {
    const std::vector<std::string> pieces = {"\r\n", "\r", "--", "-", "dge", "\r\n--edg", "x", std::string(1, '\0')};
    const std::string file = test::pick_pieces(pieces, 20);
    const std::string prompt = test::pick_pieces(pieces, 5);
    const auto read = read_form(form_with(file, prompt), *rc::gen::inRange<std::size_t>(1, 40));
    RC_ASSERT(read.first == file);
    RC_ASSERT(read.second == prompt);
  }));
}

TEST(MultipartForm, RefusesAFormThatIsCutAnywhereOrTooLarge) {
  const std::string body = form_with("sound", "words");
  for (std::size_t size = 0; size < body.size(); ++size)
    EXPECT_THROW(read_form(body.substr(0, size), 7), HttpError) << size;
  EXPECT_THROW(read_form(form_with("", std::string(MultipartForm::kMostFieldBytes, 'x')), 4096), HttpError);
  EXPECT_THROW(read_form("--edge\r\n" + std::string(9000, 'x') + form_with("", ""), 4096), HttpError);
}

}  // namespace
}  // namespace voxmill
