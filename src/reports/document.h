#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace voxmill {

// Rows of cells, the heading first. The first column is set left, and the others right.
using Table = std::vector<std::vector<std::string>>;

// `text` as it may stand in HTML or SVG, in an element or a quoted attribute.
std::string escaped(std::string_view text);

// A report, written once for the terminal and for a browser. All text is taken as plain, whoever wrote it.
class Document {
 public:
  explicit Document(std::string_view title);

  void heading(std::string_view text);
  void paragraph(std::string_view text);
  void table(const Table& rows);

  // The terminal goes without it.
  void figure(std::string_view svg, std::string_view caption);

  const std::string& text() const { return text_; }

  // One page, with no script and nothing to fetch.
  std::string html() const;

 private:
  std::string title_;
  std::string text_;
  std::string body_;
};

}  // namespace voxmill
