#include "cli/eval_command.h"

#include <algorithm>

#include "cli/displays.h"
#include "jobs/printable.h"
#include "text/unicode.h"

namespace voxmill {
namespace {

using Cells = std::vector<std::string>;

constexpr std::size_t kAlignmentColumns = 88;
constexpr std::size_t kContextWords = 4;
constexpr std::size_t kMaxExcerpts = 4;
constexpr std::size_t kMaxListedRows = 20;

std::string padding(std::string_view text, std::size_t width) { return std::string(width - display_width(text), ' '); }

std::string as_line(const std::string& text) { return text.substr(0, text.find_last_not_of(' ') + 1) + '\n'; }

// The first `labels` columns are text, and the rest are numbers.
std::string table_text(const std::vector<Cells>& rows, std::size_t labels) {
  std::vector<std::size_t> widths(rows[0].size());
  for (const Cells& row : rows) {
    for (std::size_t at = 0; at < row.size(); ++at) widths[at] = std::max(widths[at], display_width(row[at]));
  }
  std::string text;
  for (const Cells& row : rows) {
    std::string line;
    for (std::size_t at = 0; at < row.size(); ++at) {
      const std::string spaces = padding(row[at], widths[at]);
      line += fmt::format(fmt::runtime(at < labels ? "  {0}{1}" : "  {1}{0}"), row[at], spaces);
    }
    text += as_line(line);
  }
  return text;
}

std::string percent_text(const std::optional<double>& value) { return value ? fmt::format("{:.2f}%", *value) : "-"; }

Cells headings(Cells cells, const char* rate) {
  cells.insert(cells.end(), {rate, "95% interval", "Rows", "Words", "Substituted", "Deleted", "Inserted"});
  return cells;
}

Cells with_score(Cells cells, const Score& score) {
  const auto& [value, interval] = score.rate;
  cells.push_back(percent_text(value));
  cells.push_back(interval ? fmt::format("{:.2f} to {:.2f}", interval->low, interval->high) : "-");
  const ErrorCounts& counts = score.counts;
  for (const std::int64_t count : {static_cast<std::int64_t>(score.rows), counts.words, counts.substitutions,
                                   counts.deletions, counts.insertions}) {
    cells.push_back(std::to_string(count));
  }
  return cells;
}

Cells with_difference(Cells cells, const Rate& difference) {
  const auto& [value, interval] = difference;
  cells.push_back(value ? fmt::format("{:+.2f} ", *value) : "-");
  cells.push_back(interval ? fmt::format("{:+.2f} to {:+.2f}", interval->low, interval->high) : "-");
  return cells;
}

std::string label_of(std::string_view language, const Score& score) {
  if (score.rows_by_character == 0) return printable(language);
  return printable(language) + (score.rows_by_character == score.rows ? " (characters)" : " (mixed units)");
}

// With one language, the total would only repeat it.
template <typename Figure>
std::vector<std::pair<std::string, Figure>> lines_of(const ByLanguage<Figure>& figures) {
  std::vector<std::pair<std::string, Figure>> lines;
  if (figures.languages.size() > 1) lines.emplace_back("all", figures.overall);
  lines.insert(lines.end(), figures.languages.begin(), figures.languages.end());
  return lines;
}

std::string scores_table(const Scores& scores, const char* rate) {
  std::vector<Cells> rows = {headings({"Language"}, rate)};
  for (const auto& [language, score] : lines_of(scores)) rows.push_back(with_score({label_of(language, score)}, score));
  return table_text(rows, 1);
}

std::string_view verdict(const Rate& difference) {
  if (!difference.interval) return "There are too few rows to say which engine is better.";
  if (difference.interval->high < 0) return "voxmill makes fewer errors, by more than chance explains.";
  if (difference.interval->low > 0) return "The other engine makes fewer errors, by more than chance explains.";
  return "These rows do not show that either engine is better.";
}

std::string comparison_text(const ByLanguage<PairedScore>& scores) {
  std::vector<Cells> rows = {headings({"Language", "Engine"}, "WER")};
  for (const auto& [language, score] : lines_of(scores)) {
    rows.push_back(with_score({label_of(language, score.ours), "voxmill"}, score.ours));
    rows.push_back(with_score({"", "other"}, score.theirs));
    rows.push_back(with_difference({"", "difference"}, score.difference));
  }
  return fmt::format("\nSide by side, on the {} that both have:\n{}  {}\n", count_text(scores.overall.ours.rows, "row"),
                     table_text(rows, 2), verdict(scores.overall.difference));
}

std::string name_text(const RowName& name) {
  const std::string path = name.audio_filepath ? printable(*name.audio_filepath) : "(no audio_filepath)";
  return name.offset ? fmt::format("{} from {:.3f} s", path, *name.offset) : path;
}

std::string list_text(std::string_view heading, const std::vector<RowName>& names) {
  if (names.empty()) return "";
  std::string text = fmt::format("\n{} ({}):\n", heading, count_text(names.size(), "row"));
  for (std::size_t at = 0; at < std::min(names.size(), kMaxListedRows); ++at) {
    text += fmt::format("  {}\n", name_text(names[at]));
  }
  if (names.size() > kMaxListedRows)
    text += fmt::format("  and {} more; --json lists all\n", names.size() - kMaxListedRows);
  return text;
}

std::string redaction_text(const RedactionErrors& errors, const std::vector<Leak>& leaks) {
  std::vector<Cells> rows{{"Should be", "Kind", "Spoken", "Wrong", "Right"}};
  const auto add = [&](const char* aim, const std::string& kind, RedactionErrors::Tally tally) {
    rows.push_back({aim, printable(kind), std::to_string(tally.spoken), std::to_string(tally.wrong),
                    percent_text(estimate_rate({{tally.spoken - tally.wrong, tally.spoken}}).value)});
  };
  for (const auto& [kind, tally] : errors.secrets) add("masked", kind, tally);
  for (const auto& [kind, tally] : errors.kept) add("kept", kind, tally);
  add("kept", "all other words", errors.other_words);
  std::string text = "\nRedaction:\n" + table_text(rows, 2);
  for (const Leak& leak : std::span(leaks).first(std::min(leaks.size(), kMaxListedRows)))
    text += fmt::format("  {} leaks its secret {} ({})\n", name_text(leak.row), leak.secret, printable(leak.kind));
  return leaks.size() > kMaxListedRows ? text + "  and more; --json lists all\n" : text;
}

// Both texts from `at` to the end of the line, one above the other and the errors marked. Moves `at` on.
std::string excerpt_text(const AlignedRow& row, const std::vector<WordPair>& pairs, std::size_t& at,
                         std::string_view standard) {
  const char* cut = at > 0 ? "... " : "";
  Cells lines = {cut, cut, padding("", display_width(cut))};
  for (std::size_t columns = 0; at < pairs.size(); ++at) {
    const Cells cells = {pairs[at].reference.empty() ? "*" : printable(pairs[at].reference),
                         pairs[at].hypothesis.empty() ? "*" : printable(pairs[at].hypothesis),
                         {" SDI"[static_cast<int>(row.edits[at])]}};
    const std::size_t width = std::max({display_width(cells[0]), display_width(cells[1]), std::size_t{1}}) + 1;
    if (columns > 0 && columns + width > kAlignmentColumns) break;
    columns += width;
    for (std::size_t line = 0; line < lines.size(); ++line) lines[line] += cells[line] + padding(cells[line], width);
  }
  const char* more = at < pairs.size() ? "..." : "";
  return as_line(fmt::format("    {:<11}{}{}", standard, lines[0], more)) +
         as_line(fmt::format("    {:<11}{}{}", "voxmill", lines[1], more)) +
         as_line(fmt::format("    {:<11}{}", "", lines[2]));
}

std::string aligned_text(const AlignedRow& row, std::string_view standard) {
  const ErrorCounts& counts = row.counts;
  std::string text = fmt::format("  {}: {} in {}\n", name_text(row.name),
                                 count_text(counts.errors(), standard == "other" ? "difference" : "error"),
                                 count_text(counts.words, row.by_character ? "character" : "word"));
  const std::vector<WordPair> pairs = row.pairs();
  std::size_t at = 0;
  for (std::size_t excerpts = 0;; ++excerpts) {
    std::size_t error = at;
    while (error < pairs.size() && row.edits[error] == Edit::match) ++error;
    if (error == pairs.size()) return text;
    if (excerpts == kMaxExcerpts) return text + "    and more; --json has the whole alignment\n";
    at = std::max(at + kContextWords, error) - kContextWords;
    text += excerpt_text(row, pairs, at, standard);
  }
}

std::string worst_text(std::string_view heading, const Scores& scores, std::string_view standard) {
  if (scores.worst.empty()) return "";
  std::string text = fmt::format("\n{} (S substituted, D deleted, I inserted):\n", heading);
  for (const AlignedRow& row : scores.worst) text += aligned_text(row, standard);
  return text;
}

}  // namespace

std::string eval_text(const EvalReport& report) {
  std::string text = fmt::format("Model: {}\n", printable(report.model.value_or("not run")));
  if (report.accuracy.overall.rows > 0) text += "\nAgainst the reference:\n" + scores_table(report.accuracy, "WER");
  if (const SpeakerErrors& speakers = report.speakers; speakers.rows > 0) {
    text += fmt::format("\nWrong speaker: {} ({} of the {} heard right). The count of speakers is right in {} of {}.\n",
                        percent_text(estimate_rate({{speakers.wrong, speakers.words}}).value), speakers.wrong,
                        count_text(speakers.words, "word"), speakers.rows_with_right_count,
                        count_text(speakers.rows, "row"));
  }
  if (report.redaction) text += redaction_text(*report.redaction, report.leaks);
  if (report.unscored > 0) text += fmt::format("\nNot scored: {} without text\n", count_text(report.unscored, "row"));
  text += list_text("Failed, so any reference words count as deleted", report.failed);
  if (const std::optional<Comparison>& comparison = report.comparison) {
    if (comparison->scores.overall.ours.rows > 0) text += comparison_text(comparison->scores);
    text += list_text("Missing from the hypotheses, and so not compared", comparison->missing);
    if (comparison->unmatched > 0) {
      text += fmt::format("\nHypotheses that match no row: {}\n", comparison->unmatched);
    }
    if (comparison->disagreement.overall.rows > 0) {
      text += "\nAgainst the other engine, where there is no reference (either may be right):\n" +
              scores_table(comparison->disagreement, "Differ");
      text += worst_text("Most disagreement", comparison->disagreement, "other");
    }
  }
  return text + worst_text("Most errors", report.accuracy, "reference");
}

}  // namespace voxmill
