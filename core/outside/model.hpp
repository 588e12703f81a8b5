// A model that another program computes: a command, or a function of the program that ran tombola.
#pragma once

#include <span>

#include "core/support/files.hpp"
#include "core/support/value.hpp"
#include "core/syntax/command.hpp"

namespace tombola {

/// An argument or a result. It has no name if it is given by position, or is the call's one value.
struct Port {
  std::string name;
  Shape shape;

  bool operator==(const Port&) const = default;
};

/// How many numbers they come to.
inline i64 width_of(std::span<const Port> ports) {
  i64 width = 0;
  for (const Port& port : ports) width += port.shape.size();
  return width;
}

struct OutsideModel {
  std::string name;
  Position position;
  /// It has no words for a function of the calling program.
  Command command;
  /// Where the command runs.
  Path folder;
  std::vector<Port> arguments;
  std::vector<Port> results;

  bool is_supplied() const { return command.words.empty(); }
};

/// Points that a model is asked for together. Each row has the arguments, then room for the results.
struct Batch {
  const OutsideModel* model;
  std::span<double> numbers;

  i64 argument_width() const { return width_of(model->arguments); }
  i64 width() const { return argument_width() + width_of(model->results); }
  i64 rows() const { return std::ssize(numbers) / width(); }
  Batch part(i64 first, i64 count) const {
    return {model, numbers.subspan(first * width(), count * width())};
  }
};

}  // namespace tombola
