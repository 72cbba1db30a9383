#include "reports/document.h"

#include <fmt/format.h>

#include <algorithm>

#include "jobs/printable.h"

namespace voxmill {
namespace {

constexpr const char* kStyle = R"(body { font: 15px/1.5 system-ui, sans-serif; color: #1c2430; background: #fff;
  max-width: 900px; margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere }
h2 { margin-top: 1.6em }
figure { margin: 1em 0 }
figcaption { color: #556070; font-size: 13px }
svg { width: 100%; height: auto }
.wide { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; white-space: nowrap }
th, td { padding: 2px 12px; text-align: right; border-bottom: 1px solid #e2e6ec }
th:first-child, td:first-child { text-align: left; padding-left: 0 })";

}  // namespace

std::string escaped(std::string_view text) {
  std::string result;
  for (const char c : printable(text)) {
    if (std::string_view("<>&\"'").find(c) == std::string_view::npos) {
      result += c;
    } else {
      result += fmt::format("&#{};", int{c});
    }
  }
  return result;
}

Document::Document(std::string_view title) : title_(escaped(title)) {}

void Document::heading(std::string_view text) {
  text_ += fmt::format("\n{}\n", printable(text));
  body_ += fmt::format("<h2>{}</h2>\n", escaped(text));
}

void Document::paragraph(std::string_view text) {
  text_ += printable(text) + '\n';
  body_ += fmt::format("<p>{}</p>\n", escaped(text));
}

void Document::table(const Table& rows) {
  std::vector<std::size_t> widths(rows[0].size());
  for (const std::vector<std::string>& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  }
  body_ += "<div class='wide'><table>\n";
  for (const char* tag = "th"; const std::vector<std::string>& row : rows) {
    std::string line = fmt::format("  {:{}}", printable(row[0]), widths[0]);
    for (std::size_t column = 1; column < row.size(); ++column)
      line += fmt::format("  {:>{}}", printable(row[column]), widths[column]);
    text_ += line.erase(line.find_last_not_of(' ') + 1) + '\n';
    body_ += "<tr>";
    for (std::size_t column = 0; column < widths.size(); ++column) {
      body_ += fmt::format("<{0}>{1}</{0}>", tag, column < row.size() ? escaped(row[column]) : "");
    }
    body_ += "</tr>\n";
    tag = "td";
  }
  body_ += "</table></div>\n";
}

void Document::figure(std::string_view svg, std::string_view caption) {
  body_ += fmt::format("<figure>\n{}<figcaption>{}</figcaption></figure>\n", svg, escaped(caption));
}

std::string Document::html() const {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{0}</title>
<style>{1}</style>
<h1>{0}</h1>
{2}</html>
)",
                     title_, kStyle, body_);
}

}  // namespace voxmill
