#pragma once

// Each function gives an SVG image that also stands alone.

#include <string>
#include <vector>

namespace voxmill {

struct Bar {
  std::string label;
  double value = 0;
  std::string note;  // beside its end
  int colour = 0;
};

std::string bar_plot(const std::string& title, const std::vector<Bar>& bars);

struct Point {
  double x = 0;
  double y = 0;
  std::string label;
  int colour = 0;
};

// The first and last points of a straight line. The last one's label and colour are the line's.
struct Line {
  Point from, to;
};

// Both axes are logarithmic, and cover the lines and the points.
std::string log_plot(const std::string& title, const std::string& x_name, const std::string& y_name,
                     const std::vector<Line>& lines, const std::vector<Point>& points);

struct Lane {
  struct Block {
    std::string label;
    double start = 0;
    double end = 0;
  };
  std::string label;
  std::vector<Block> blocks;
};

// Blocks of one label have one colour.
std::string timeline_plot(const std::string& title, const std::vector<Lane>& lanes, double seconds);

}  // namespace voxmill
