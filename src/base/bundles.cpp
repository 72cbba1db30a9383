#include "base/bundles.h"

#include <algorithm>
#include <array>

namespace voxmill {

std::string_view advice_on_bundle(std::string_view head) {
  using namespace std::string_view_literals;
  constexpr std::array kArchives = {"PK\3\4"sv,       "PK\5\6"sv,   "\x1f\x8b\x08"sv,     "7z\xbc\xaf\x27\x1c"sv,
                                    "Rar!\x1a\x07"sv, "\3757zXZ"sv, "\x28\xb5\x2f\xfd"sv, "BZh91AY"sv};
  constexpr std::array kOfficeParts = {"[Content_Types].xml"sv, "_rels/"sv, "docProps/"sv, "xl/"sv, "mimetype"sv};
  constexpr std::size_t kZipName = 30;
  constexpr std::size_t kTarMark = 257;
  const auto has_at = [&](std::size_t at, std::string_view mark) {
    return head.substr(std::min(at, head.size())).starts_with(mark);
  };
  if (has_at(0, "\xd0\xcf\x11\xe0") ||
      (has_at(0, "PK\3\4") && std::ranges::any_of(kOfficeParts, [&](auto part) { return has_at(kZipName, part); }))) {
    return R"(is a workbook or an office document; save a list from it as "CSV UTF-8")";
  }
  if (has_at(kTarMark, "ustar") || std::ranges::any_of(kArchives, [&](auto mark) { return has_at(0, mark); })) {
    return "is an archive or is compressed; unpack it first";
  }
  if (has_at(0, "PAR1")) return "is a Parquet table; export a list from it as CSV";
  return has_at(0, "%PDF-") ? "is a PDF document" : "";
}

}  // namespace voxmill
