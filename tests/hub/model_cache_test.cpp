// What needs no server. Downloads are tested through the program, in tests/cli/test_models.py.

#include "hub/model_cache.h"

#include <algorithm>

#include "hub/file_hash.h"
#include "hub/hub_client.h"
#include "support/errors.h"
#include "support/seeded_check.h"
#include "support/temp_folder.h"

namespace voxmill::test {
namespace {

using testing::ElementsAre;

TEST(HubName, SplitsTheRevisionOff) {
  const HubName model = HubName::parse("my-org/model_0.6b@refs/pr/1").value_or(HubName{});
  EXPECT_EQ(model.name, "my-org/model_0.6b");
  EXPECT_EQ(model.revision, "refs/pr/1");
  EXPECT_EQ(model.revision_segment(), "refs%2Fpr%2F1");
}

TEST(HubName, PathsAndUrlsAreNotNames) {
  for (const char* text : {"", "model", "/a/b", "./a", "../a", "a/..", "a/b/c", "a/b/", "a/b@", "a/b@../c", "a/b?c",
                           "a/b c", "~/a", "https://a/b"}) {
    EXPECT_FALSE(is_hub_name(text)) << text;
  }
  EXPECT_TRUE(is_hub_name("a/" + std::string(96, 'b')));
  EXPECT_FALSE(is_hub_name("a/" + std::string(97, 'b')));
}

TEST(HubName, NoNameLeavesItsFolderOrItsPartOfAUrl) {
  EXPECT_TRUE(seeded_check([] {
    const auto part = [] { return pick_pieces({"a", "b", "c", "d", "0", "e-f", ".", "/", "%2F", "#"}, 3); };
    const std::optional<HubName> model = HubName::parse(part() + "a/b" + part() + "@c" + part());
    if (!model) return;
    const std::filesystem::path path = model->name + "/" + model->revision_segment();
    RC_ASSERT(path.is_relative() && path == path.lexically_normal());
    RC_ASSERT(std::distance(path.begin(), path.end()) == 3);
    RC_ASSERT(path.native().find('#') == std::string::npos);
    RC_ASSERT(revision_in_segment(model->revision_segment()) == model->revision);
  }));
}

// The expected values are those of sha256sum and git hash-object.
TEST(FileHash, AgreesWithTheUsualTools) {
  const TempFolder folder;
  const auto file = folder.write("file", std::string(3'000'000, 'a'));
  std::uint64_t done = 0;
  const auto on_progress = [&](std::uint64_t bytes) { done = bytes; };
  EXPECT_EQ(hash_file(file, HashKind::sha256, on_progress),
            "2a152c894398719c0570f83fac34ac03a0f6e8e474b995c2403aa5434f7b9dd4");
  EXPECT_EQ(hash_file(file, HashKind::git_blob, on_progress), "ae9ea2ccdaed325e1d5cdc54eb010d6908b9ffe6");
  EXPECT_EQ(done, 3'000'000);
}

// It spells out the layout on disk, which later releases must go on reading.
class FilledCache : public testing::Test {
 protected:
  FilledCache() {
    ::setenv("HF_HUB_OFFLINE", "1", 1);
    for (const std::string& commit : {older, newer}) {
      for (const char* name : {"config.json", "processor_config.json", "tokenizer.json", "model.safetensors"}) {
        folder.write(model / commit / "checkpoint" / name, "1");
      }
    }
    folder.write(model / "refs/main", newer + "\n");
    folder.write(model / newer / "compiled/a.safetensors", "12");
  }

  std::string commit_of(const std::string& name) const { return cache.fetch(name, {}, {}).revision; }

  const std::string older = "1234567" + std::string(33, 'a');
  const std::string newer = "1234567" + std::string(33, 'b');
  const std::filesystem::path model = "v1/hub/acme/tiny";
  TempFolder folder;
  ModelCache cache{folder.path()};
};

TEST_F(FilledCache, ARevisionIsARefACommitOrItsFirstDigits) {
  EXPECT_EQ(commit_of("acme/tiny"), newer);
  EXPECT_EQ(commit_of("acme/tiny@main"), newer);
  EXPECT_EQ(commit_of("acme/tiny@" + older), older);
  EXPECT_EQ(commit_of("acme/tiny@1234567a"), older);
  EXPECT_THAT([&] { commit_of("acme/tiny@1234567"); }, FailsWith(ErrorCode::download_failed, "not in the cache"));
}

TEST_F(FilledCache, AnUnfinishedDownloadIsListedButNeverUsed) {
  const std::filesystem::path checkpoint = folder / model / older / "checkpoint";
  std::filesystem::rename(checkpoint / "model.safetensors", checkpoint / "model.safetensors.part");
  EXPECT_THAT([&] { commit_of("acme/tiny@" + older); }, FailsWith(ErrorCode::download_failed, "not in the cache"));

  const std::vector<CachedModel> models = cache.list();
  ASSERT_EQ(models.size(), 2);
  EXPECT_FALSE(models[0].is_whole);
  EXPECT_TRUE(models[1].is_whole);
  EXPECT_THAT(models[1].refs, ElementsAre("main"));
  EXPECT_EQ(models[1].compiled_files.size(), 1);
  EXPECT_EQ(models[1].bytes, 6);
}

TEST_F(FilledCache, RemovingOneRevisionKeepsTheOthers) {
  EXPECT_TRUE(cache.remove("acme/tiny@unknown").empty());
  EXPECT_THAT(cache.remove("acme/tiny@main"), ElementsAre(testing::Field(&CachedModel::revision, newer)));
  EXPECT_THAT(cache.list(), ElementsAre(testing::Field(&CachedModel::revision, older)));
}

TEST_F(FilledCache, RemovingANameRemovesEveryRevision) {
  EXPECT_EQ(cache.remove("acme/tiny").size(), 2);
  EXPECT_FALSE(std::filesystem::exists(folder / model));
}

TEST_F(FilledCache, EverySpellingOfAFolderSharesItsCompiledFiles) {
  const std::filesystem::path checkpoint = folder.write("mine/config.json", "{}").parent_path();
  std::filesystem::create_directory_symlink(checkpoint, folder / "link");
  for (const char* spelling : {"mine/", "mine/../mine", "link"}) {
    EXPECT_EQ(cache.compiled_folder_for(folder / spelling), cache.compiled_folder_for(checkpoint)) << spelling;
  }
}

TEST_F(FilledCache, RemovingAFolderKeepsThoseInsideIt) {
  folder.write(cache.compiled_folder_for(folder / "mine") / "a.safetensors", "1");
  const auto inner = folder.write(cache.compiled_folder_for(folder / "mine/inner") / "a.safetensors", "1");
  EXPECT_EQ(cache.remove_compiled(folder / "mine").size(), 1);
  EXPECT_TRUE(cache.remove_compiled(folder / "mine").empty());
  EXPECT_TRUE(std::filesystem::exists(inner));
}

TEST(CacheRoot, ComesFromTheFirstVariableThatIsSet) {
  ::setenv("VOXMILL_CACHE", "/chosen", 1);
  ::setenv("XDG_CACHE_HOME", "/caches", 1);
  ::setenv("HOME", "/user", 1);
  EXPECT_EQ(ModelCache::default_root(), "/chosen");
  ::setenv("VOXMILL_CACHE", "", 1);
  EXPECT_EQ(ModelCache::default_root(), "/caches/voxmill");
  ::unsetenv("XDG_CACHE_HOME");
  EXPECT_EQ(ModelCache::default_root(), "/user/.cache/voxmill");
  ::unsetenv("HOME");
  EXPECT_THAT([] { ModelCache::default_root(); }, FailsWith(ErrorCode::usage, "VOXMILL_CACHE"));
}

}  // namespace
}  // namespace voxmill::test
