#pragma once

// Writes what torch.save does, byte by byte, so that a test can also write what it never would.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace voxmill::test {

template <typename Number>
std::string bytes_of(Number number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

inline std::string pickled_text(const std::string& text) { return 'X' + bytes_of<std::uint32_t>(text.size()) + text; }

inline std::string pickled_counts(const std::vector<int>& counts) {
  std::string tuple = "(";
  for (const int count : counts) tuple += 'J' + bytes_of(count);
  return tuple + 't';
}

// A key and its value. The storage has the tensor's name.
inline std::string pickled_tensor(const std::string& name, const std::vector<int>& shape, int offset = 0,
                                  std::vector<int> strides = {}) {
  for (int stride = 1; strides.size() < shape.size(); stride *= shape[shape.size() - strides.size()])
    strides.insert(strides.begin(), stride);
  return pickled_text(name) + "ctorch._utils\n_rebuild_tensor_v2\nq\x01((" + pickled_text("storage") +
         "ctorch\nFloatStorage\n" + pickled_text(name) + pickled_text("cpu") + "K\x01tQJ" + bytes_of(offset) +
         pickled_counts(shape) + pickled_counts(strides) + "\x89h\x02)RtR";
}

inline std::string pickled_state(const std::string& tensors) {
  return "\x80\x02" + ("ccollections\nOrderedDict\nq\x02)R(" + tensors) + "u}b.";
}

// With no checksums, which the reader does not look at.
inline std::string stored_zip(const std::map<std::string, std::string>& members) {
  std::string body;
  std::string directory;
  for (const auto& [inner, content] : members) {
    const std::string name = "archive/" + inner;
    const std::string sizes = bytes_of<std::uint32_t>(content.size()) + bytes_of<std::uint32_t>(content.size()) +
                              bytes_of<std::uint32_t>(name.size());
    directory.append("PK\1\2").append(16, '\0').append(sizes).append(10, '\0');
    directory.append(bytes_of<std::uint32_t>(body.size())).append(name);
    body.append("PK\3\4").append(14, '\0').append(sizes).append(name).append(content);
  }
  return body + directory + "PK\5\6" + std::string(8, '\0') + bytes_of<std::uint32_t>(directory.size()) +
         bytes_of<std::uint32_t>(body.size()) + std::string(2, '\0');
}

}  // namespace voxmill::test
