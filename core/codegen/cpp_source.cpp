// Prints the loop IR as C++, and decides what the C++ compiler is to unroll and to inline.
#include <fmt/args.h>
#include <fmt/core.h>

#include <algorithm>

#include "core/codegen/generate.hpp"
#include "core/codegen/inlining.hpp"
#include "core/support/text.hpp"

namespace tombola {
namespace loops {
namespace {

std::string_view cpp_type(Rep rep) {
  constexpr std::array names{"F32",       "F64",        "Truth",      "i64", "U64",
                             "Lanes<u8>", "Lanes<u16>", "Lanes<u32>", "auto"};
  return names[static_cast<int>(rep)];
}

std::string spelt(const Symbol& symbol) {
  return symbol.parameters.empty() ? symbol.name
                                   : fmt::format("{}<{}>", symbol.name, joined(symbol.parameters));
}

std::string spelt_literal(double x, Rep rep) {
  if (rep == Rep::counter) return number_text(x);
  if (rep == Rep::boolean) return fmt::format("known(Mask({}))", x != 0);
  std::string text = fmt::format("{}", x);
  if (std::isnan(x)) text = "not_a_number()";
  if (std::isinf(x)) text = x > 0 ? "infinity()" : "-infinity()";
  if (rep != Rep::index && text.find_first_of(".e(") == std::string::npos) text += ".0";
  return fmt::format("{}({})", cpp_type(rep), rep == Rep::index ? number_text(x) : text);
}

std::string spelt_conversion(const std::string& x, Rep from, Rep to) {
  if (from == Rep::counter)
    return fmt::format(fmt::runtime(to == Rep::index ? "U64({})" : "F64(double({}))"), x);
  if (from == Rep::index) return fmt::format("small_to_double({})", x);
  if (from == Rep::boolean) return fmt::format("to_number<F64>({})", x);
  if (to == Rep::boolean) return fmt::format("to_truth({})", x);
  if (to == Rep::index) return fmt::format("small_to_bits({})", x);
  if (to == Rep::counter) return fmt::format("i64(lane_of({}, 0))", x);
  return fmt::format("convert<{}>({})", to == Rep::f64 ? "double" : "float", x);
}

/// The expression, with these texts for its operands.
std::string spelt(Expr x, const std::vector<std::string>& operands) {
  const auto from = [&](int first) { return joined({operands.begin() + first, operands.end()}); };
  switch (x->kind) {
    using enum Expression::Kind;
    case literal:
      return spelt_literal(x->number, x->rep);
    case variable:
      return x->symbol.name;
    case numbers:
      return fmt::format("(a.numbers + {})", x->number);
    case table:
      return fmt::format("a.tables[{}]", x->number);
    case state:
      return fmt::format("a.state{}", x->number);
    case convert:
      return spelt_conversion(operands[0], x->operands[0]->rep, x->rep);
    case arithmetic:
      return fmt::format("({} {} {})", operands[0], x->symbol.name, operands[1]);
    case element: {
      const bool is_shared = x->operands[0]->kind == numbers || x->operands[0]->kind == table;
      if (x->operands[1]->rep == Rep::index)
        return fmt::format("{}({})", is_shared ? "look_up" : "gather", from(0));
      return fmt::format(fmt::runtime(is_shared ? "F64({}[{}])" : "{}[{}]"), operands[0],
                         operands[1]);
    }
    case apply: {
      fmt::dynamic_format_arg_store<fmt::format_context> texts;
      for (const std::string& operand : operands) texts.push_back(operand);
      return fmt::vformat(x->function->spelling, texts);
    }
    case call:
      return fmt::format("{}({})", spelt(x->symbol), from(0));
    case method:
      return fmt::format("{}.{}({})", operands[0], x->symbol.name, from(1));
    case member:
      return fmt::format("{}.{}", operands[0], x->symbol.name);
    case closure:
      break;
  }
  std::vector<std::string> parameters;
  for (std::size_t k = 0; k + 1 < operands.size(); ++k)
    parameters.push_back(fmt::format(
        "{} {}", x->operands[k]->rep == Rep::counter ? "int" : cpp_type(x->operands[k]->rep),
        operands[k]));
  return fmt::format("[&]({}) {{ return {}; }}", joined(parameters), operands.back());
}

std::string spelt(Expr x);

std::vector<std::string> spelt(const std::vector<Expr>& all) {
  std::vector<std::string> texts;
  for (const Expr one : all) texts.push_back(spelt(one));
  return texts;
}

std::string spelt(Expr x) { return spelt(x, spelt(x->operands)); }

class CppPrinter {
 public:
  explicit CppPrinter(const LoopProgram& program) : inlining_(program) {}

  /// The block's statements: only its exits, or all the others.
  std::string body(const Block& block, int indent, bool exits = false) {
    std::string text;
    const std::string margin(indent, ' ');
    for (const Statement& statement : block.statements()) {
      const bool leaves =
          statement.kind == Statement::Kind::exit || statement.kind == Statement::Kind::halt;
      if (leaves != exits) continue;
      const Block* const inner = statement.body;
      if (inner == nullptr) {
        text += margin + line(statement, block) + ";\n";
      } else if (inner->kind == Block::Kind::loop) {
        text += loop(*inner, indent);
      } else {
        text +=
            fmt::format("{0}{1}{{\n{2}{0}}}\n", margin, heading(*inner), body(*inner, indent + 2));
      }
    }
    return text;
  }

  /// The functions that stand in for what is not inlined.
  std::string functions;

 private:
  static std::string heading(const Block& block) {
    if (block.kind == Block::Kind::plain) return "";
    if (block.kind == Block::Kind::branch) return fmt::format("if ({}) ", spelt(block.condition));
    if (block.kind == Block::Kind::repeat)
      return fmt::format("while ({}) ", spelt(block.condition));
    return "for (int lane = 0; lane < lane_count; ++lane) ";
  }

  /// With a period, an inner loop takes each group, so that the C++ compiler can see which pass of
  /// its group each one is.
  std::string loop(const Block& block, int indent) {
    const std::string margin(indent, ' ');
    const Unrolling on_cpu = unrolling(block, false);
    const Unrolling on_gpu = unrolling(block, true);
    std::string first = block.divided ? "thread_in_group()" : "0";
    std::string last = std::to_string((block.trips + block.period - 1) / block.period);
    const std::string_view type = block.trips < (1 << 24) ? "int" : "i64";
    if (block.window != nullptr) {
      first = spelt(block.window) + ".first_group()";
      last = fmt::format("{}({}.end_group())", type, spelt(block.window));
    }
    std::string text = fmt::format(
        "{0}TOMBOLA_UNROLL_BY({1}, {2})\n{0}for ({3} {4} = {5}; {4} < {6}; {4} += {7}) {{\n",
        margin, on_cpu.groups, on_gpu.groups, type, group_counter(block), first, last,
        block.divided ? "shared_stride" : "1");
    // A thread that has left needs no masks, which the compiler sees if it is told at the start.
    const auto leaving = [&](const std::string& more) {
      const auto exit = std::ranges::find(block.ending, Statement::Kind::exit, &Statement::kind);
      return exit == block.ending.end()
                 ? ""
                 : fmt::format("{}{}if (on_gpu && {}) break;\n", margin, more, spelt(exit->value));
    };
    if (block.period == 1) {
      text += leaving("  ") + body(block, indent + 2);
    } else {
      text += fmt::format(
          "{0}  TOMBOLA_UNROLL_BY({1}, {2})\n{0}  for (int pass = 0; pass < {3}; ++pass) {{\n"
          "{0}    const {4} {5} = {3} * {5}_group + pass;\n",
          margin, on_cpu.passes, on_gpu.passes, block.period, type, spelt(block.counter));
      if (block.trips % block.period != 0)
        text +=
            fmt::format("{}    if ({} >= {}) break;\n", margin, spelt(block.counter), block.trips);
      text += leaving("    ") + body(block, indent + 4) + margin + "  }\n";
    }
    return text + body(block, indent + 2, true) + margin + "}\n";
  }

  static std::string group_counter(const Block& loop) {
    return spelt(loop.counter) + (loop.period == 1 ? "" : "_group");
  }

  std::string line(const Statement& s, const Block& block) {
    const std::string target = s.target != nullptr ? spelt(s.target) : "";
    const std::string_view type = s.target != nullptr ? cpp_type(s.target->rep) : "";
    std::string value = s.value == nullptr
                            ? ""
                            : (inlining_.inlines(s, block) ? spelt(s.value) : outlined(s.value));
    switch (s.kind) {
      using enum Statement::Kind;
      case let:
        return fmt::format("const {} {} = {}", type, target, value);
      case variable:
        return fmt::format("{} {} = {}", type, target, value);
      case array:
        return s.scratch_offset ? fmt::format("auto* const {} = block.array<{}>({}, {})", target,
                                              type, *s.scratch_offset, s.size)
                                : fmt::format("{} {}[{}]", type, target, s.size);
      case object:
        return fmt::format("{} {}{}", spelt(s.type), target,
                           s.arguments.empty() ? "" : "(" + joined(spelt(s.arguments)) + ")");
      case assign:
        return fmt::format("{} = {}", target, value);
      case exit:
        return fmt::format("if ({}) break", value);
      case halt:
        return fmt::format("if (({} + 1) % {} == 0 && block.is_halted()) return",
                           group_counter(block), s.size);
      default:
        return value;
    }
  }

  /// A call of a function that computes the expression from its operands. Equal functions are one.
  std::string outlined(Expr x) {
    std::vector<std::string> names;
    std::vector<std::string> parameters;
    for (const Expr operand : x->operands) {
      const bool is_object = operand->rep == Rep::other;
      names.push_back(fmt::format("x{}", names.size()));
      parameters.push_back(
          fmt::format("{} {}", is_object ? "auto&&" : cpp_type(operand->rep), names.back()));
    }
    const std::string definition =
        fmt::format("({}) {{ return {}; }}\n", joined(parameters), spelt(x, names));
    const auto [found, added] = outlined_.emplace(definition, outlined_.size());
    if (added)
      functions += fmt::format("TOMBOLA_OUTLINE auto outlined_{}{}", found->second, definition);
    return fmt::format("outlined_{}({})", found->second, joined(spelt(x->operands)));
  }

  Inlining inlining_;
  std::map<std::string, std::size_t> outlined_;
};

constexpr std::string_view frame = R"({includes}
namespace tombola::generated {{

struct Arguments {{
  double numbers[{numbers}];
  const double* tables[{tables}];
{states}}};

{functions}struct Model {{
  using Walk = tombola::Walk<Order::{order}, on_gpu ? {gpu_steps} : {cpu_steps}>;
  static constexpr u64 scratch_bytes = {scratch};

  static TOMBOLA_INLINE void fold(const Arguments& a, const Block& block) {{
    Walk walk(block);
{before}    for (; walk.more(); walk.advance()) {{
      Visit visit = walk.visit();
{step}    }}
{after}  }}

  static TOMBOLA_INLINE void stage(const Arguments& a, u32* shared) {{
{stage}  }}

  static TOMBOLA_INLINE void spill(const u32* shared, u64* words) {{
{spill}  }}
}};

}}  // namespace tombola::generated

TOMBOLA_ENTRY(tombola::generated::Model, tombola::generated::Arguments)
)";

}  // namespace
}  // namespace loops

std::string cpp_source(const loops::LoopProgram& program) {
  std::string includes;
  for (const std::string& header : program.headers) {
    if (!header.starts_with('/')) includes += fmt::format("#include \"{}\"\n", header);
  }
  std::string states;
  for (std::size_t k = 0; k < program.state_scopes.size(); ++k)
    states += fmt::format("  alignas(8) {}::State state{};\n", program.state_scopes[k], k);
  loops::CppPrinter printer(program);
  const std::string before = printer.body(*program.before, 4);
  const std::string step = printer.body(*program.step, 6);
  const std::string after = printer.body(*program.after, 4);
  const std::string stage = printer.body(*program.stage, 4);
  const std::string spill = printer.body(*program.spill, 4);
  constexpr std::array orders{"side_by_side", "in_runs", "shared"};
  const KernelArguments& arguments = program.kernel.arguments;
  // Each array of the arguments has a spare item, since C++ has no arrays of none.
  return fmt::format(
      fmt::runtime(loops::frame), fmt::arg("includes", includes),
      fmt::arg("numbers", arguments.numbers.size() + 1),
      fmt::arg("tables", arguments.tables.size() + 1), fmt::arg("states", states),
      fmt::arg("functions", printer.functions.empty() ? "" : printer.functions + "\n"),
      fmt::arg("order", orders[static_cast<int>(program.order)]),
      fmt::arg("gpu_steps", program.gpu_steps), fmt::arg("cpu_steps", program.cpu_steps),
      fmt::arg("scratch", program.kernel.scratch_bytes), fmt::arg("before", before),
      fmt::arg("step", step), fmt::arg("after", after), fmt::arg("stage", stage),
      fmt::arg("spill", spill));
}

}  // namespace tombola
