#include "jobs/paths.h"

#include <utf8proc.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <set>
#include <string_view>

#include "base/ascii.h"

namespace voxmill {

std::string lower_case_extension(const std::filesystem::path& path) {
  return ascii_lower_case(path.extension().native());
}

bool has_media_name(const std::filesystem::path& path) {
  static const std::set<std::string_view> extensions = {
      ".3g2", ".3ga",   ".3gp", ".3gpp",  ".aac", ".ac3",  ".aif",  ".aifc", ".aiff", ".al",   ".alaw",
      ".amr", ".ape",   ".asf", ".au",    ".avi", ".awb",  ".bwf",  ".caf",  ".ds2",  ".dss",  ".dts",
      ".dvf", ".eac3",  ".f4v", ".flac",  ".flv", ".g722", ".g729", ".gsm",  ".m2ts", ".m4a",  ".m4b",
      ".m4v", ".mka",   ".mkv", ".mov",   ".mp2", ".mp3",  ".mp4",  ".mpeg", ".mpg",  ".mpga", ".msv",
      ".mts", ".mulaw", ".mxf", ".oga",   ".ogg", ".ogv",  ".opus", ".pcm",  ".ra",   ".raw",  ".rf64",
      ".rm",  ".shn",   ".sln", ".sln16", ".snd", ".sph",  ".spx",  ".ts",   ".tta",  ".ul",   ".ulaw",
      ".vob", ".voc",   ".vox", ".w64",   ".wav", ".wave", ".weba", ".webm", ".wma",  ".wmv",  ".wv"};
  // On other systems' disks and in archives, macOS keeps the attributes of x.wav in ._x.wav.
  return extensions.contains(lower_case_extension(path)) && !path.filename().native().starts_with("._");
}

bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder) {
  return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first == folder.end();
}

std::filesystem::path confine(const std::filesystem::path& name) {
  std::filesystem::path confined;
  for (const std::filesystem::path& part : name.lexically_normal().relative_path()) {
    if (part != ".." && part != "." && !part.empty()) confined /= part;
  }
  return confined;
}

std::filesystem::path find_spelling(const std::filesystem::path& folder, const std::string& name) {
  std::error_code ignored;
  if (std::filesystem::exists(folder / name, ignored)) return folder / name;
  std::string with_slashes = name;
  std::ranges::replace(with_slashes, '\\', '/');
  if (with_slashes != name && std::filesystem::exists(folder / with_slashes, ignored)) return folder / with_slashes;
  for (const auto normalise : {utf8proc_NFC, utf8proc_NFD}) {
    utf8proc_uint8_t* spelling = normalise(reinterpret_cast<const utf8proc_uint8_t*>(name.c_str()));
    if (spelling == nullptr) break;
    std::filesystem::path path = folder / reinterpret_cast<const char*>(spelling);
    std::free(spelling);
    if (std::filesystem::exists(path, ignored)) return path;
  }
  return folder / name;
}

}  // namespace voxmill
