#include <gmock/gmock.h>
#include <sys/fsuid.h>
#include <sys/stat.h>

#include "jobs/input_list.h"
#include "jobs/manifest.h"
#include "jobs/manifest_row.h"
#include "support/seeded_check.h"
#include "support/temp_folder.h"
#include "text/csv.h"
#include "text/text_file.h"

namespace voxmill {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using Names = std::vector<std::string>;

class Inputs : public testing::Test {
 protected:
  // The output's name of each input, or the code of its error.
  Names list(const Names& arguments, const std::optional<fs::path>& output_folder = std::nullopt) {
    Names names;
    inputs_.clear();
    skipped_ = visit_inputs(arguments, {output_folder}, [&](Input input) {
                 names.push_back(input.error ? std::string(name_of(input.error->code())) : input.output_name);
                 inputs_.push_back(std::move(input));
                 return true;
               }).count;
    return names;
  }

  Names list_rows(const std::string& manifest) {
    create({"a.wav", "b.wav"});
    return list({folder_.write("m.jsonl", manifest)});
  }

  void create(const Names& files) const {
    for (const std::string& file : files) folder_.write(file, "bytes");
  }

  std::string cause(std::size_t index) const {
    const std::optional<Error>& error = inputs_.at(index).error;
    return error ? error->what() : "no error";
  }

  test::TempFolder folder_;
  std::vector<Input> inputs_;
  std::size_t skipped_ = 0;
};

constexpr const char* kRowA = R"({"audio_filepath": "a.wav"})";
constexpr const char* kRowB = R"({"audio_filepath": "b.wav"})";

TEST_F(Inputs, KeepTheOrderOfTheArguments) {
  create({"z/x.bin", "a/y.wav"});
  EXPECT_EQ(list({folder_ / "z/x.bin", "-", folder_ / "gone.wav", folder_ / "a/"}),
            (Names{"x.bin", "stdin", "not_found", "y.wav"}));
  EXPECT_EQ(inputs_[1].audio.path, std::nullopt);
  EXPECT_EQ(inputs_[3].origin.audio_filepath, (folder_ / "a/y.wav").native());
}

TEST_F(Inputs, StopWhenTheVisitorDoes) {
  create({"a.wav", "b.wav"});
  for (const fs::path& first : {folder_.path(), folder_.write("m.jsonl", fmt::format("{}\n{}", kRowA, kRowB))}) {
    int visits = 0;
    visit_inputs({first, "-"}, {}, [&](const Input&) { return ++visits < 1; });
    EXPECT_EQ(visits, 1);
  }
}

TEST_F(Inputs, ExplainUrlsThatAreNoRecordings) {
  EXPECT_EQ(list({"file:///m.jsonl", "https://host.test/m.csv"}), (Names{"unreadable", "not_audio"}));
  EXPECT_THAT(cause(0), HasSubstr("only http and https"));
  EXPECT_THAT(cause(1), HasSubstr("local file"));
}

using Folder = Inputs;

TEST_F(Folder, IsSearchedInOrderForMediaInAnyCase) {
  create({"b.MP3", "a/z.wav", "a/deep/y.Flac", "c.wav/d.mkv", "notes.txt", "m.jsonl", "a/._z.wav", "wav"});
  ASSERT_EQ(::mkfifo((folder_ / "pipe.wav").c_str(), 0600), 0);
  EXPECT_EQ(list({folder_.path()}), (Names{"a/deep/y.Flac", "a/z.wav", "b.MP3", "c.wav/d.mkv"}));
  EXPECT_EQ(skipped_, 5U);
}

TEST_F(Folder, SkipsTheOutputFolderUnlessItIsTheArgument) {
  create({"a.wav", "out/b.wav", "out/a.wav.txt"});
  EXPECT_EQ(list({folder_.path()}, folder_ / "./out/"), Names{"a.wav"});
  EXPECT_EQ(skipped_, 1U);
  EXPECT_EQ(list({folder_.path()}, folder_.path()), (Names{"a.wav", "out/b.wav"}));
}

TEST_F(Folder, FollowsLinksButVisitsEachFolderOnce) {
  create({"root/real/a.wav", "elsewhere/b.wav", "unasked.wav"});
  fs::create_symlink("real", folder_ / "root/alias");
  fs::create_symlink("..", folder_ / "root/up");
  fs::create_symlink("../elsewhere", folder_ / "root/far");
  fs::create_symlink("../elsewhere", folder_ / "root/far-again");
  fs::create_symlink(".", folder_ / "elsewhere/loop");
  fs::create_symlink("gone", folder_ / "root/x.wav");
  fs::create_symlink("y.wav", folder_ / "root/y.wav");
  EXPECT_EQ(list({folder_ / "root"}), (Names{"far/b.wav", "real/a.wav", "not_found", "unreadable"}));
}

TEST_F(Folder, ReportsAnUnreadableSubfolderAndGoesOn) {
  create({"locked/a.wav", "z.wav"});
  fs::permissions(folder_.path(), fs::perms::all);
  fs::permissions(folder_ / "locked", fs::perms::none);
  // Permissions do not bind root. For other users this call does nothing.
  constexpr uid_t kNobody = 65534;
  ::setfsuid(kNobody);
  const bool is_locked = !std::ifstream(folder_ / "locked/a.wav");
  const Names names = list({folder_.path()});
  ::setfsuid(::geteuid());
  fs::permissions(folder_ / "locked", fs::perms::owner_all);
  if (!is_locked) GTEST_SKIP() << "permissions do not bind this user";
  EXPECT_EQ(names, (Names{"unreadable", "z.wav"}));
  EXPECT_THAT(inputs_[0].label, HasSubstr("locked"));
}

TEST_F(Folder, WithoutRecordingsFails) {
  create({"notes.txt"});
  EXPECT_EQ(list({folder_.path()}), Names{"not_found"});
}

using Manifest = Inputs;

TEST_F(Manifest, ReadsTheSameHoweverItWasSaved) {
  for (const char* layout :
       {"{}\n{}\n", "{}\n{}", "{}\r\n{}\r\n", "{}\r{}\r", "\ufeff{}\n\ufeff{}\n", "\ufeff\r\n {} \n\t\n\n{}\n\n"}) {
    EXPECT_EQ(list_rows(fmt::format(fmt::runtime(layout), kRowA, kRowB)), (Names{"a.wav", "b.wav"})) << layout;
  }
  EXPECT_EQ(list({folder_.write("M.JSONL", kRowA)}), Names{"a.wav"});
  EXPECT_EQ(inputs_[0].audio.path, folder_ / "a.wav");
}

TEST_F(Manifest, FindsAFileWhoseAccentsAreEncodedTheOtherWay) {
  create({"caf\u00e9.wav", "the\u0301.wav"});
  list_rows("{\"audio_filepath\": \"cafe\u0301.wav\"}\n{\"audio_filepath\": \"th\u00e9.wav\"}");
  EXPECT_EQ(inputs_.at(0).audio.path, folder_ / "caf\u00e9.wav");
  EXPECT_EQ(inputs_.at(0).origin.audio_filepath, "cafe\u0301.wav");
  EXPECT_EQ(inputs_.at(1).audio.path, folder_ / "the\u0301.wav");
}

TEST_F(Manifest, TakesAWindowsPathOrExplainsIt) {
  create({"audio/a.wav"});
  EXPECT_EQ(list_rows(R"({"audio_filepath": "audio\\a.wav"})"), Names{"audio/a.wav"});
  EXPECT_EQ(list_rows(R"({"audio_filepath": "C:\\audio\\a.wav"})"), Names{"not_found"});
  EXPECT_THAT(cause(0), HasSubstr("separate folders with /"));
}

TEST_F(Manifest, OfTheWrongKindFailsOnceWithTheCause) {
  const std::string utf16("{\0}\0\n\0{\0}\0\n\0", 12);
  for (const auto& [bytes, part] :
       std::vector<std::pair<std::string, std::string>>{{"\xff\xfe{", "UTF-16"},
                                                        {utf16, "UTF-16"},
                                                        {"[\n{},\n{]", "line 3 is not valid JSON"},
                                                        {"\n \n", "no rows"}}) {
    EXPECT_EQ(list_rows(bytes).size(), 1U);
    EXPECT_THAT(cause(0), HasSubstr(part));
  }
  EXPECT_EQ(list({folder_ / "gone.jsonl"}), Names{"not_found"});
}

TEST_F(Manifest, CutsOnlyWithAnOffsetAndNamesTheRange) {
  EXPECT_EQ(list_rows(R"({"audio_filepath": "a.wav", "duration": 2, "offset": null}
                         {"audio_filepath": "a.wav", "duration": "unknown"}
                         {"audio_filepath": "a.wav", "offset": 1.5, "duration": 2}
                         {"audio_filepath": "a.wav", "offset": 0}
                         {"audio_filepath": "a.wav", "offset": 1, "id": "call/7"}
                         {"audio_filepath": "a.wav", "id": 12}
                         {"audio_filepath": "a.wav", "id": 13.0})"),
            (Names{"a.wav", "a.wav", "a.wav.1.500-3.500", "a.wav.0.000-end", "call/7", "12", "13"}));
  EXPECT_EQ(inputs_[0].audio.length_seconds, std::nullopt);
  EXPECT_EQ(inputs_[0].stated_seconds, 2);
  EXPECT_EQ(inputs_[2].audio.offset_seconds, 1.5);
  EXPECT_EQ(inputs_[2].audio.length_seconds, 2);
}

TEST_F(Manifest, PassesOtherKeysThrough) {
  list_rows(R"({"audio_filepath": "a.wav", "duration": 1, "language": "de", "text": "ja", "tags": [1, {"k": null}]})");
  EXPECT_EQ(inputs_.at(0).origin.language, "de");
  EXPECT_EQ(inputs_.at(0).origin.other_keys,
            (decltype(RowOrigin::other_keys){{"tags", R"([1,{"k":null}])"}, {"text", R"("ja")"}}));
}

TEST_F(Manifest, ABadRowNamesItsLineAndCauseAndFailsAlone) {
  const std::vector<std::pair<std::string, std::string>> rows = {
      {R"({"audio_filepath": "a.wav")", "not valid JSON"},
      {"{\"audio_filepath\": \"caf\xe9.wav\"}", "ill-formed UTF-8"},
      {std::string(kRowA) + '\0' + "x", "NUL"},
      {R"({"audio_filepath": "a.wav", "n": 1e999})", "overflow"},
      {R"({"audio_filepath": "a.wav", "n": NaN})", "at byte 34, at 'NaN}'"},
      {R"(["a.wav"])", "JSON array"},
      {R"({"speaker": "Ana"})", R"(no "audio_filepath")"},
      {R"({"audio_filepath": 7})", "must be a path or a URL"},
      {R"({"audio_filepath": ""})", "must be a path"},
      {R"({"audio_filepath": "a.wav\u0000x"})", "must be a path"},
      {R"({"audio_filepath": "a.wav", "offset": -1})", R"("offset" must be)"},
      {R"({"audio_filepath": "a.wav", "offset": 1e300})", R"("offset" must be)"},
      {R"({"audio_filepath": "a.wav", "offset": "1,5"})", R"(not the string "1,5")"},
      {R"({"audio_filepath": "a.wav", "offset": 1, "duration": 0})", R"("duration" must be)"},
      {R"({"audio_filepath": "a.wav", "id": ["x"]})", R"("id" must be)"},
  };
  for (const auto& [row, part] : rows) {
    EXPECT_EQ(list_rows(fmt::format("{}\r\n\r\n{}\r\n{}", kRowA, row, kRowB)),
              (Names{"a.wav", "bad_manifest_row", "b.wav"}));
    EXPECT_THAT(inputs_.at(1).label, testing::EndsWith("m.jsonl:3"));
    EXPECT_THAT(cause(1), HasSubstr(part));
  }
}

TEST_F(Manifest, LimitsNestingAndTheSizeOfARow) {
  const auto nested = [](std::size_t depth) {
    return R"({"audio_filepath": "a.wav", "x": )" + std::string(depth - 1, '[') + std::string(depth - 1, ']') + "}\n";
  };
  EXPECT_EQ(list_rows(nested(kMaxManifestNesting) + nested(kMaxManifestNesting + 1) + nested(100'000) +
                      std::string(TextFile::kMaxLineBytes + 1, ' ') + kRowA + '\n' + kRowB),
            (Names{"a.wav", "limit_exceeded", "limit_exceeded", "limit_exceeded", "b.wav"}));
}

TEST_F(Manifest, MayBeATableAListOrAnArray) {
  create({"a.wav", "b.wav"});
  for (const auto& [name, text] : std::vector<std::pair<std::string, std::string>>{
           {"m.csv", "audio_filepath,text\na.wav,\"one,\ntwo\"\nb.wav,\n"},
           {"m.CSV",
            "\ufeffsep=;\r\nCalls, March;;\r\n;;\r\nAgent;Recording;Note\r\nAna;a.wav;1,5\r\n;;\r\nBo;b.wav;\r\n"},
           {"m.csv", "#TYPE FileInfo\nPSPath,Name,FullName\nx::a.wav,a.wav,C:/a.wav\nx::b.wav,b.wav,C:/b.wav"},
           {"m.csv", "n,Datei\n1,a.wav\nn,Datei\n2,b.wav"},
           {"m.tsv", "path\tsentence\na.wav\t\"Never closed\nb.wav\tends in one\"\n"},
           {"m.txt", "a.wav\n\n# later\n\"b.wav\"\n"},
           {"m.csv", "Calls in March,\nFile name,\na.wav,\nb.wav,\n"},
           {"m.json", R"(["a.wav", {"Audio_Filepath": "b.wav"}])"},
           {"m.json", "{\n \"file\": \"a.wav\"\n}\n{\n \"file\": \"b.wav\"\n}"},
           {"m.json", fmt::format("{}\n{}", kRowA, kRowB)}}) {
    EXPECT_EQ(list({folder_.write(name, text)}), (Names{"a.wav", "b.wav"})) << text;
  }
}

TEST_F(Manifest, AFaultyFirstRowFailsAndChangesNoOther) {
  create({"a.wav", "b.wav"});
  for (const char* text : {"Call,Anhang,Agent\n1,,Bob\n2,a.wav,Al", "n,Recording,Notes\n2,N/A,file\n3,a.wav,x",
                           "Recording,Greeting\ngone.wav,b.wav\na.wav,b.wav", "name,notes,path\nx,b.wav,\ny,see,a.wav",
                           "gone one.m4p\na.wav", "audio_filepath,\ngone,\na.wav,", "n,audio\n#2,gone\n1,a.wav"}) {
    ASSERT_THAT(list({folder_.write("m.csv", text)}), testing::ElementsAre(testing::_, "a.wav")) << text;
    EXPECT_TRUE(inputs_[0].error) << text;
  }
}

TEST_F(Manifest, ATablesCellsAreReadAsTheirColumnsAsk) {
  create({"a.wav", "Smith, Jo.wav"});
  EXPECT_EQ(list({folder_.write("m.csv", "File;OFFSET;Duration (s)\na.wav;1,5;2.25\n")}), Names{"a.wav.1.500-3.750"});
  EXPECT_EQ(list({folder_.write("m.csv", "file,ID,keyterms\na.wav,007,Eliquis; B12\n")}), Names{"007"});
  EXPECT_NE(inputs_.at(0).key_terms, nullptr);
  EXPECT_EQ(list({folder_.write("m.txt", "Calls, March\nSmith, Jo.wav\n")}), Names{"Smith, Jo.wav"});
}

TEST_F(Manifest, AnAmbiguousOrForeignFileNamesItsCause) {
  create({"a.wav", "b.wav"});
  for (const auto& [text, part] : std::vector<std::pair<std::string, std::string>>{
           {"caller,agent\na.wav,b.wav\n", R"(both "caller" and "agent")"},
           {"file,text,Text\na.wav,x,y\n", R"(two columns are named "text")"},
           {"a.wav,1.5\nb.wav,2\n", "a table with a header"},
           {"My card is 4111 1111.\n", "neither a list"},
           {"file,offset\na.wav,\"1,234\"\n", R"(not the string "1,234")"},
           {"file,text\na.wav,one,two\n", "3 cells and the header 2"},
           {"file,text\na.wav,caf\xe9\n", "CSV UTF-8"},
           {"PK\3\4" + std::string(26, 'x') + "[Content_Types].xml", "workbook"},
           {"\x1f\x8b\x08", "unpack it"}}) {
    ASSERT_EQ(list({folder_.write("m.csv", text)}).size(), 1U) << text;
    EXPECT_THAT(cause(0), HasSubstr(part));
  }
}

TEST_F(Manifest, ThatGrowsIsNotReadWithoutEnd) {
  create({"a.wav"});
  const fs::path manifest = folder_.write("m.jsonl", fmt::format("{}\n", kRowA));
  int visits = 0;
  visit_manifest(manifest, [&](const Input& input) {
    std::ofstream(manifest, std::ios::app) << kRowA << '\n';
    EXPECT_EQ(input.error.has_value(), ++visits == 2);
    return visits < 9;
  });
  EXPECT_EQ(visits, 2);
}

TEST_F(Manifest, NoCellDisturbsItsNeighbours) {
  create({"a.wav", "b.wav"});
  EXPECT_TRUE(test::seeded_check([&] {
    const std::string text = "x" + test::pick_pieces({"\"", ",", ";", "\t", "\n", " ", "y", "#", "é"}, 8) + "x";
    const std::string table = fmt::format("file,text\na.wav,{}\nb.wav,z\n", csv_text_cell(text));
    RC_ASSERT(list({folder_.write("m.csv", table)}) == (Names{"a.wav", "b.wav"}));
    RC_ASSERT(nlohmann::json::parse(inputs_[0].origin.other_keys["text"]).get<std::string>() == text);
  }));
}

TEST_F(Manifest, NoRowDisturbsItsNeighbours) {
  const Names pieces = {"{",  "}",   "[",    "]",    "\"",           ":",        ",",
                        "\\", "1e9", "null", "\xff", R"("offset":)", R"("id":)", R"("a.wav")"};
  EXPECT_TRUE(test::seeded_check([&] {
    const std::string row = R"({"audio_filepath":)" + test::pick_pieces(pieces, 6) + "}";
    const Names names = list_rows(fmt::format("{}\n{}\n{}", kRowA, row, kRowB));
    RC_ASSERT(names.size() == 3U && names[0] == "a.wav" && names[2] == "b.wav");
  }));
}

}  // namespace
}  // namespace voxmill
