#include "hub/model_scope.h"

#include "base/ascii.h"
#include "base/atomic_file.h"
#include "base/error.h"
#include "base/mapping.h"
#include "hub/fetch.h"
#include "hub/file_hash.h"
#include "hub/hugging_face_home.h"
#include "hub/url.h"

namespace voxmill {
namespace {

std::string address_of(const PinnedFile& file) {
  std::string server = environment_value("VOXMILL_MODELSCOPE");
  server.erase(server.find_last_not_of('/') + 1);
  return fmt::format("{}/models/{}/resolve/{}/{}", server.empty() ? "https://modelscope.cn" : server, file.model,
                     file.tag, file.name);
}

FileDescriptor fetch_checked(const PinnedFile& file, const StepObserver& observer, const std::stop_token& stop) {
  if (is_hub_offline()) throw Error(ErrorCode::download_failed, "HF_HUB_OFFLINE is set");
  const std::string step = fmt::format("downloading {}", file.name);
  const auto report = [&](std::uint64_t done) {
    if (observer) observer({step, done, file.bytes});
  };
  FileDescriptor download = fetch(address_of(file), stop, {.most_bytes = file.bytes, .on_progress = report});
  if (sha256_of(download, file.name) != file.sha256) throw Error(ErrorCode::download_failed, "its SHA-256 is wrong");
  return download;
}

}  // namespace

void download_pinned(const PinnedFile& file, const std::filesystem::path& folder, const StepObserver& observer,
                     const std::stop_token& stop) {
  FileDescriptor download;
  try {
    download = fetch_checked(file, observer, stop);
  } catch (const Error& error) {
    if (stop.stop_requested()) throw Error(ErrorCode::cancelled, "cancelled");
    if (error.code() == ErrorCode::cancelled || error.code() == ErrorCode::write_failed) throw;
    const std::string_view cause = error.code() == ErrorCode::limit_exceeded ? "it is too large" : error.what();
    throw Error(ErrorCode::download_failed,
                "cannot download the speaker model from {}: {}; put that file in a folder to compile, or to give as "
                "--speaker-model FOLDER",
                public_url(address_of(file)), cause.substr(0, cause.find("; ")));
  }
  const Mapping bytes = Mapping::of_file(download.get(), file.bytes);
  AtomicFile kept(folder / file.name);
  kept.write({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  kept.commit();
}

}  // namespace voxmill
