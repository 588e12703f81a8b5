// Prints the loop IR for people to read.
#include <fmt/core.h>

#include "core/codegen/generate.hpp"
#include "core/support/text.hpp"

namespace tombola {
namespace loops {
namespace {

std::string_view name_of(Rep rep) {
  constexpr std::array names{"f32", "f64", "bool", "counter", "index", "u8", "u16", "u32", "other"};
  return names[static_cast<int>(rep)];
}

std::string text_of(const Symbol& symbol) {
  return symbol.parameters.empty() ? symbol.name
                                   : fmt::format("{}<{}>", symbol.name, joined(symbol.parameters));
}

std::string text_of(Expr x);

std::string text_of(std::span<const Expr> all) {
  std::vector<std::string> texts;
  for (const Expr one : all) texts.push_back(text_of(one));
  return joined(texts);
}

std::string text_of(Expr x) {
  const std::span operands(x->operands);
  switch (x->kind) {
    using enum Expression::Kind;
    case literal:
      return x->rep == Rep::boolean ? fmt::format("{}", x->number != 0) : number_text(x->number);
    case variable:
      return x->symbol.name;
    case numbers:
      return fmt::format("numbers{}", x->number);
    case table:
      return fmt::format("table{}", x->number);
    case state:
      return fmt::format("state{}", x->number);
    case convert:
      return fmt::format("{}({})", name_of(x->rep), text_of(operands));
    case arithmetic:
      return fmt::format("({} {} {})", text_of(operands[0]), x->symbol.name, text_of(operands[1]));
    case element:
      return fmt::format("{}[{}]", text_of(operands[0]), text_of(operands[1]));
    case apply:
      return fmt::format("{}({})", x->function->name, text_of(operands));
    case call:
      return fmt::format("{}({})", text_of(x->symbol), text_of(operands));
    case method:
      return fmt::format("{}.{}({})", text_of(operands[0]), x->symbol.name,
                         text_of(operands.subspan(1)));
    case member:
      return fmt::format("{}.{}", text_of(operands[0]), x->symbol.name);
    case closure:
      break;
  }
  return fmt::format("({}) => {}", text_of(operands.first(operands.size() - 1)),
                     text_of(operands.back()));
}

std::string heading_of(const Block& block) {
  if (block.window != nullptr)
    return fmt::format("for {} in this round of {}:", text_of(block.counter),
                       text_of(block.window));
  if (block.kind == Block::Kind::repeat) return fmt::format("while {}:", text_of(block.condition));
  if (block.kind == Block::Kind::loop)
    return fmt::format("for {} below {}{}:", text_of(block.counter), block.trips,
                       block.divided ? ", divided among threads" : "");
  if (block.kind == Block::Kind::branch) return fmt::format("if {}:", text_of(block.condition));
  return block.kind == Block::Kind::each_lane ? "for each lane:" : "do:";
}

std::string text_of(const Statement& s) {
  switch (s.kind) {
    using enum Statement::Kind;
    case let:
    case variable:
      return fmt::format("{} {}: {} = {}", s.kind == let ? "let" : "var", text_of(s.target),
                         name_of(s.target->rep), text_of(s.value));
    case array:
      return fmt::format("var {}: {}[{}]{}", text_of(s.target), name_of(s.target->rep), s.size,
                         s.scratch_offset ? " in scratch memory" : "");
    case object:
      return fmt::format("var {} = {}({})", text_of(s.target), text_of(s.type),
                         text_of(s.arguments));
    case assign:
      return fmt::format("{} = {}", text_of(s.target), text_of(s.value));
    case effect:
      return text_of(s.value);
    case exit:
      return fmt::format("exit if {}", text_of(s.value));
    case halt:
      return "give up if the run is interrupted";
    case nested:
      break;
  }
  return heading_of(*s.body);
}

void append(std::string& text, const Block& block, int depth) {
  for (const Statement& statement : block.statements()) {
    text.append(2 * depth, ' ').append(text_of(statement)) += '\n';
    if (statement.body != nullptr) append(text, *statement.body, depth + 1);
  }
}

}  // namespace
}  // namespace loops

std::string loops_text(const loops::LoopProgram& program) {
  std::string text = "before each block:\n";
  loops::append(text, *program.before, 1);
  loops::append(text += "for each step of samples:\n", *program.step, 1);
  loops::append(text += "after each block:\n", *program.after, 1);
  return text;
}

}  // namespace tombola
