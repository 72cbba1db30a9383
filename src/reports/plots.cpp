#include "reports/plots.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "reports/document.h"

namespace voxmill {
namespace {

constexpr double kWidth = 860;
constexpr double kTop = 36;
constexpr double kRow = 22;
constexpr const char* kColours[] = {"#2563b0", "#d97a16", "#8a94a3", "#2c9460", "#9450b8", "#c8404a"};

const char* colour_of(std::size_t number) { return kColours[number % std::size(kColours)]; }

std::string text_at(double x, double y, const char* anchor, std::string_view text, const char* colour = "#1c2430") {
  return fmt::format("<text x='{:.1f}' y='{:.1f}' text-anchor='{}' fill='{}'>{}</text>\n", x, y + 4, anchor, colour,
                     escaped(text));
}

std::string line_at(double x1, double y1, double x2, double y2, const char* colour = "#e2e6ec", double width = 1) {
  return fmt::format("<path d='M{:.1f} {:.1f}L{:.1f} {:.1f}' stroke='{}' stroke-width='{}'/>\n", x1, y1, x2, y2, colour,
                     width);
}

std::string box_at(double x, double middle, double width, const char* colour, std::string_view tip) {
  return fmt::format("<rect x='{:.2f}' y='{:.1f}' width='{:.2f}' height='16' fill='{}'><title>{}</title></rect>\n", x,
                     middle - 8, width, colour, escaped(tip));
}

std::string image(const std::string& title, double height, const std::string& shapes) {
  return fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {0} {1}' role='img' aria-label='{2}' font-size='12' "
      "font-family='sans-serif'>\n<path d='M0 0H{0}V{1}H0Z' fill='#fff'/>\n"
      "<text x='8' y='18' font-size='14' font-weight='bold' fill='#1c2430'>{2}</text>\n{3}</svg>\n",
      kWidth, height, escaped(title), shapes);
}

// Whole powers of ten, laid between two places in the image.
struct LogAxis {
  double from;
  double to;
  int first = 99;
  int last = -99;

  void cover(double value) {
    first = std::min(first, static_cast<int>(std::floor(std::log10(value))));
    last = std::max({last, first + 1, static_cast<int>(std::ceil(std::log10(value)))});
  }
  double place(double value) const { return from + (to - from) * (std::log10(value) - first) / (last - first); }
};

}  // namespace

std::string bar_plot(const std::string& title, const std::vector<Bar>& bars) {
  std::size_t longest = 0;
  double largest = 1e-30;
  for (const Bar& bar : bars) {
    longest = std::max(longest, bar.label.size());
    largest = std::max(largest, bar.value);
  }
  const double left = 24 + 6.8 * static_cast<double>(longest);
  std::string shapes;
  double y = kTop - kRow / 2;
  for (const Bar& bar : bars) {
    const double width = (kWidth - left - 110) * bar.value / largest;
    y += kRow;
    shapes += text_at(left - 8, y, "end", bar.label) + box_at(left, y, width, colour_of(bar.colour), bar.label) +
              text_at(left + width + 6, y, "start", bar.note);
  }
  return image(title, y + kRow, shapes);
}

std::string log_plot(const std::string& title, const std::string& x_name, const std::string& y_name,
                     const std::vector<Line>& lines, const std::vector<Point>& points) {
  constexpr double kBottom = 400;
  LogAxis x{70, 620};
  LogAxis y{kBottom, kTop + kRow};
  const auto cover = [&](const Point& point) {
    x.cover(point.x);
    y.cover(point.y);
  };
  std::ranges::for_each(points, cover);
  for (const Line& line : lines) {
    cover(line.from);
    cover(line.to);
  }
  std::string shapes =
      text_at((x.from + x.to) / 2, kBottom + 34, "middle", x_name) + text_at(8, kTop + 2, "start", y_name);
  for (int power = x.first; power <= x.last; ++power) {
    const double at = x.place(std::pow(10, power));
    shapes +=
        line_at(at, y.from, at, y.to) + text_at(at, kBottom + 14, "middle", fmt::format("{:g}", std::pow(10, power)));
  }
  for (int power = y.first; power <= y.last; ++power) {
    const double at = y.place(std::pow(10, power));
    shapes += line_at(x.from, at, x.to, at) + text_at(x.from - 8, at, "end", fmt::format("{:g}", std::pow(10, power)));
  }
  // Labels on the plot would collide, so they stand in a key.
  double key = y.to - kRow;
  for (const auto& [from, to] : lines) {
    key += kRow;
    shapes += line_at(x.place(from.x), y.place(from.y), x.place(to.x), y.place(to.y), colour_of(to.colour), 2) +
              line_at(x.to + 16, key, x.to + 32, key, colour_of(to.colour), 2) +
              text_at(x.to + 40, key, "start", to.label);
  }
  for (int number = 1; const Point& point : points) {
    const auto mark = [&](double left, double top) {
      return fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='9' fill='{}' stroke='#fff'><title>{}</title></circle>\n",
                         left, top, colour_of(point.colour), escaped(point.label)) +
             text_at(left, top, "middle", std::to_string(number), "#fff");
    };
    key += kRow;
    shapes +=
        mark(x.place(point.x), y.place(point.y)) + mark(x.to + 24, key) + text_at(x.to + 40, key, "start", point.label);
    ++number;
  }
  return image(title, std::max(kBottom + 50, key + kRow), shapes);
}

std::string timeline_plot(const std::string& title, const std::vector<Lane>& lanes, double seconds) {
  constexpr double kLeft = 90;
  constexpr int kTicks = 5;
  const double scale = (kWidth - kLeft - 50) / seconds;
  std::vector<std::string> kinds;
  std::string shapes;
  double y = kTop - kRow / 2;
  for (const Lane& lane : lanes) {
    y += kRow;
    shapes += text_at(kLeft - 8, y, "end", lane.label);
    for (const auto& [label, start, end] : lane.blocks) {
      auto kind = std::ranges::find(kinds, label);
      if (kind == kinds.end()) kind = kinds.insert(kind, label);
      shapes += box_at(kLeft + start * scale, y, std::max(0.2, (end - start) * scale), colour_of(kind - kinds.begin()),
                       fmt::format("{}: {:.3f} to {:.3f} s", label, start, end));
    }
  }
  for (int tick = 0; tick <= kTicks; ++tick) {
    const double time = seconds * tick / kTicks;
    shapes += text_at(kLeft + time * scale, y + kRow, "middle", fmt::format("{:.3g} s", time));
  }
  for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
    const double left = kLeft + 125 * static_cast<double>(kind);
    shapes += box_at(left, y + 2.2 * kRow, 16, colour_of(kind), kinds[kind]) +
              text_at(left + 22, y + 2.2 * kRow, "start", kinds[kind]);
  }
  return image(title, y + 3 * kRow, shapes);
}

}  // namespace voxmill
