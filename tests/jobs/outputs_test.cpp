#include <gmock/gmock.h>

#include <set>

#include "jobs/output_folder.h"
#include "jobs/printable.h"
#include "support/errors.h"
#include "support/seeded_check.h"
#include "support/temp_folder.h"

namespace voxmill {
namespace {

namespace fs = std::filesystem;
using test::FailsWith;

class Outputs : public testing::Test {
 protected:
  std::string claim(const std::string& name) { return output_.claim(name, "txt", "owner of " + name); }

  test::TempFolder folder_;
  OutputFolder output_{folder_ / "out/"};
};

TEST_F(Outputs, KeepThePathAndAddTheExtension) {
  EXPECT_EQ(claim("a/x.wav"), "a/x.wav.txt");
  EXPECT_EQ(claim("a/x.mp3"), "a/x.mp3.txt");
  EXPECT_EQ(claim("b/x.wav"), "b/x.wav.txt");
  EXPECT_EQ(claim("/data/x.wav"), "data/x.wav.txt");
  EXPECT_EQ(claim("../../audio/x.wav"), "audio/x.wav.txt");
  EXPECT_EQ(claim("./c//d/../x.wav"), "c/x.wav.txt");
}

TEST_F(Outputs, ACollisionFailsTheLaterAndNamesTheEarlier) {
  claim("a/x.wav");
  claim("b.txt/x.wav");
  EXPECT_THAT([&] { claim("/a/./x.wav"); }, FailsWith(ErrorCode::name_collision, "owner of a/x.wav"));
  EXPECT_THAT([&] { claim("a/x.wav.txt/y"); }, FailsWith(ErrorCode::name_collision, "owner of a/x.wav"));
  EXPECT_THAT([&] { claim("b"); }, FailsWith(ErrorCode::name_collision, "owner of b.txt/x.wav"));
}

TEST_F(Outputs, RefuseNamesThatNoFileCanHave) {
  EXPECT_THAT([&] { claim("../."); }, FailsWith(ErrorCode::bad_manifest_row, "cannot name a file"));
  EXPECT_THAT([&] { claim(std::string(5000, 'x')); }, FailsWith(ErrorCode::limit_exceeded, "5000 bytes"));
}

TEST_F(Outputs, NeverReplaceAProtectedFile) {
  output_.protect(folder_.write("out/list.txt", "rows"));
  EXPECT_THAT([&] { claim("list"); }, FailsWith(ErrorCode::name_collision, "list.txt"));
}

TEST_F(Outputs, DoNotFollowLinksOutOfTheFolder) {
  const fs::path outside = folder_.write("outside/keep", "kept");
  fs::create_symlink("../outside", folder_ / "out/away");
  fs::create_symlink(outside, folder_ / "out/x.txt");
  EXPECT_THAT([&] { output_.write(claim("away/new/x"), "text"); }, FailsWith(ErrorCode::write_failed, "link"));
  output_.write(claim("x"), "text");
  EXPECT_EQ(test::read_file(folder_ / "out/x.txt"), "text");
  EXPECT_EQ(test::read_file(outside), "kept");
  EXPECT_FALSE(fs::exists(folder_ / "outside/new"));
}

TEST_F(Outputs, MayGoToAFolderThatIsItselfALink) {
  fs::create_symlink("out", folder_ / "link");
  OutputFolder linked(folder_ / "link");
  linked.write(linked.claim("a/x", "txt", ""), "text");
  EXPECT_EQ(test::read_file(folder_ / "out/a/x.txt"), "text");
}

TEST_F(Outputs, NeedAFolder) {
  EXPECT_THAT([&] { OutputFolder(folder_.write("file", "")); }, FailsWith(ErrorCode::usage, "output folder"));
}

TEST_F(Outputs, NoNamesEscapeOrShareAFile) {
  const std::string prefix = folder_ / "out/";
  EXPECT_TRUE(test::seeded_check([&] {
    OutputFolder output(folder_ / "out");
    std::set<fs::path> files;
    for (int count = 0; count < 8; ++count) {
      const std::string name = test::pick_pieces({"/", "/", "..", "../", ".", "a", "a.txt", "\\", " "}, 7);
      try {
        const fs::path file = output.path_of(output.claim(name, "txt", name)).lexically_normal();
        RC_ASSERT(file.native().starts_with(prefix) && file.native().ends_with(".txt"));
        RC_ASSERT(files.insert(file).second);
      } catch (const Error& error) {
        RC_ASSERT(error.code() == ErrorCode::name_collision || error.code() == ErrorCode::bad_manifest_row);
      }
    }
    for (const fs::path& file : files) RC_ASSERT(!files.contains(file.parent_path()));
  }));
}

TEST(Printable, KeepsTextAndEscapesTheRest) {
  EXPECT_EQ(printable("Zoë 日本語 \\ 👩‍🔬"), "Zoë 日本語 \\ 👩‍🔬");
  EXPECT_EQ(printable("a\x1b[2J\n\x7f"), R"(a\x1b[2J\x0a\x7f)");
  EXPECT_EQ(printable("\u009b\u2028"), R"(\xc2\x9b\xe2\x80\xa8)");
  EXPECT_EQ(printable("caf\xe9.wav\xe2\x80"), R"(caf\xe9.wav\xe2\x80)");
}

}  // namespace
}  // namespace voxmill
