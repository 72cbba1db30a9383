#include "hub/file_hash.h"

#include <fcntl.h>
#include <openssl/evp.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <memory>
#include <vector>

#include "base/error.h"
#include "base/file_descriptor.h"

namespace voxmill {
namespace {

void check(int status) {
  if (status != 1) throw Error(ErrorCode::internal, "OpenSSL cannot compute a file's hash");
}

[[noreturn]] void fail_to_read(std::string_view name, int number) {
  throw Error(ErrorCode::unreadable, "cannot read {}: {}", name, describe_errno(number));
}

std::string hash_of(const FileDescriptor& file, std::string_view name, HashKind kind,
                    const std::function<void(std::uint64_t)>& on_progress) {
  struct stat status {};
  if (!file || ::fstat(file.get(), &status) != 0) fail_to_read(name, errno);

  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> state(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  if (!state) throw std::bad_alloc();
  check(EVP_DigestInit_ex(state.get(), kind == HashKind::git_blob ? EVP_sha1() : EVP_sha256(), nullptr));
  if (kind == HashKind::git_blob) {
    const std::string header = fmt::format("blob {}", status.st_size) + '\0';
    check(EVP_DigestUpdate(state.get(), header.data(), header.size()));
  }

  std::vector<char> buffer(1 << 16);
  std::uint64_t done = 0;
  while (const ssize_t count = ::pread(file.get(), buffer.data(), buffer.size(), static_cast<off_t>(done))) {
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail_to_read(name, errno);
    check(EVP_DigestUpdate(state.get(), buffer.data(), count));
    on_progress(done += count);
  }

  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  unsigned size = 0;
  check(EVP_DigestFinal_ex(state.get(), digest.data(), &size));
  std::string text;
  for (unsigned i = 0; i < size; ++i) text += fmt::format("{:02x}", digest[i]);
  return text;
}

}  // namespace

std::string hash_file(const std::filesystem::path& path, HashKind kind,
                      const std::function<void(std::uint64_t)>& on_progress) {
  return hash_of(FileDescriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC)), path.native(), kind, on_progress);
}

std::string sha256_of(const FileDescriptor& file, std::string_view name) {
  return hash_of(file, name, HashKind::sha256, [](std::uint64_t) {});
}

std::uint64_t short_hash(std::string_view text) {
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  check(EVP_Digest(text.data(), text.size(), digest.data(), nullptr, EVP_sha256(), nullptr));
  std::uint64_t hash = 0;
  for (std::size_t at = 0; at < sizeof hash; ++at) hash = hash << 8 | digest[at];
  return hash;
}

}  // namespace voxmill
