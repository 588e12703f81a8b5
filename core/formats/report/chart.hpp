// A chart as SVG: two scales, and marks placed by the data's own coordinates.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace tombola::report {

class Scale {
 public:
  /// Just wide enough for the values that it can show, with `margin` of that to spare at each end.
  static Scale over(std::span<const double> values, bool log = false, double margin = 0.04);
  /// Place k has label k.
  static Scale of_labels(std::vector<std::string> labels);

  /// From 0 to 1, and held there; NaN for NaN.
  double share(double x) const;
  std::vector<std::pair<double, std::string>> ticks() const;
  bool has_labels() const { return !labels_.empty(); }

 private:
  /// On a log scale, the logarithms.
  double low_ = 0;
  double high_ = 1;
  bool log_ = false;
  std::vector<std::string> labels_;
};

/// `style` is a class of page.css. Marks that have a NaN coordinate are left out.
class Chart {
 public:
  Chart(Scale x, Scale y, double height = 280);

  void line(std::span<const double> x, std::span<const double> y, std::string_view style);
  void band(std::span<const double> x, std::span<const double> low, std::span<const double> high,
            std::string_view style);
  /// `more` is further attributes, and `tip` is text that shows under the pointer.
  void box(double left, double right, double bottom, double top, std::string_view more,
           std::string_view tip = "");
  void dot(double x, double y, std::string_view style, std::string_view tip);
  /// A labelled line from the bottom to the top.
  void mark(double x, std::string_view label);
  void key(std::string_view label, std::string_view style);

  std::string svg(std::string_view x_title, std::string_view y_title) const;

 private:
  double across(double x) const;
  double down(double y) const;
  std::string points(std::span<const double> x, std::span<const double> y, bool backwards) const;

  Scale x_;
  Scale y_;
  double left_;
  double height_;
  std::string marks_;
  std::string keys_;
};

}  // namespace tombola::report
