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

[[noreturn]] void fail_to_read(const std::filesystem::path& path, int number) {
  throw Error(ErrorCode::unreadable, "cannot read {}: {}", path.native(), describe_errno(number));
}

}  // namespace

std::string hash_file(const std::filesystem::path& path, HashKind kind,
                      const std::function<void(std::uint64_t)>& on_progress) {
  const FileDescriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (!file || ::fstat(file.get(), &status) != 0) fail_to_read(path, errno);

  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> state(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  if (!state) throw std::bad_alloc();
  check(EVP_DigestInit_ex(state.get(), kind == HashKind::git_blob ? EVP_sha1() : EVP_sha256(), nullptr));
  if (kind == HashKind::git_blob) {
    const std::string header = fmt::format("blob {}", status.st_size) + '\0';
    check(EVP_DigestUpdate(state.get(), header.data(), header.size()));
  }

  std::vector<char> buffer(1 << 16);
  std::uint64_t done = 0;
  while (const ssize_t count = ::read(file.get(), buffer.data(), buffer.size())) {
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail_to_read(path, errno);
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

std::uint64_t short_hash(std::string_view text) {
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  check(EVP_Digest(text.data(), text.size(), digest.data(), nullptr, EVP_sha256(), nullptr));
  std::uint64_t hash = 0;
  for (std::size_t at = 0; at < sizeof hash; ++at) hash = hash << 8 | digest[at];
  return hash;
}

}  // namespace voxmill
