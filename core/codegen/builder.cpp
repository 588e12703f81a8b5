#include "core/codegen/builder.hpp"

#include <algorithm>
#include <bit>
#include <memory>

namespace tombola::loops {
namespace {

using Kind = Expression::Kind;

/// A GPU has 64 KB of constant memory, and a cache of a few KB in front of it.
constexpr std::size_t most_numbers = 4096;
constexpr std::size_t longest_inside = 256;
/// Shared memory is taken from a GPU's L1 cache, so tables get 100 KB of it at most.
constexpr u64 most_staged_words = 25 << 10;
/// For each lane. Beyond this, arrays go to scratch memory.
constexpr u64 most_stack = 32 << 10;
/// In additions: a loop that can cost more than this looks out for Ctrl-C.
constexpr double halting_cost = 0x1p22;
/// How many passes a loop that stops early is taken to make, for want of better knowledge.
constexpr double usual_passes = 128;

i64 bytes_of(Rep rep) {
  if (rep == Rep::cell8 || rep == Rep::cell16) return rep == Rep::cell8 ? 1 : 2;
  return rep == Rep::f32 || rep == Rep::cell32 ? 4 : 8;
}

bool is_of_counters(Expr x) {
  return x->kind == Kind::variable ? x == x->block->counter
                                   : std::ranges::all_of(x->operands, is_of_counters);
}

Block* deeper(Block* a, Block* b) { return a->depth >= b->depth ? a : b; }

KernelTable aligned_copy(const std::vector<double>& items) {
  constexpr std::size_t line = 64;
  const std::size_t bytes = items.size() * sizeof(double);
  const auto store = std::make_shared<std::vector<double>>(items.size() + line / sizeof(double));
  void* first = store->data();
  std::size_t room = bytes + line;
  std::ranges::copy(items, static_cast<double*>(std::align(line, bytes, first, room)));
  return {std::shared_ptr<const void>(store, first), bytes};
}

}  // namespace

Builder::Builder(const Graph& graph) : graph_(&graph), program_(std::make_unique<LoopProgram>()) {
  for (Block** const block :
       {&program_->before, &program_->step, &program_->after, &program_->stage, &program_->spill})
    *block = &new_block(Block::Kind::plain, nullptr, 0, 1);
  root_ = program_->step;
}

std::unique_ptr<LoopProgram> Builder::finish() {
  for (Block& block : program_->blocks) {
    if (block.settled.empty() || block.needs_every_pass) continue;
    Expr all = block.settled[0];
    for (const Expr one : std::span(block.settled).subspan(1)) all = arithmetic("&&", all, one);
    block.ending.push_back({.kind = Statement::Kind::exit, .value = call({"all"}, {all})});
  }
  add_halts(*program_->step);
  return std::move(program_);
}

double Builder::add_halts(Block& block) {
  double cost = 1;
  for (const Statement& statement : block.statements()) {
    Block* const inner = statement.body;
    cost +=
        inner == nullptr ? statement.cost : add_halts(*inner) * static_cast<double>(inner->trips);
  }
  if (block.kind == Block::Kind::loop && !block.divided &&
      cost * static_cast<double>(block.trips) > halting_cost) {
    const auto interval = std::bit_floor(static_cast<u64>(std::max(halting_cost / 64 / cost, 1.0)));
    block.ending.push_back({.kind = Statement::Kind::halt, .size = static_cast<i64>(interval)});
    program_->kernel.can_halt = true;
  }
  return cost;
}

Expr Builder::shared(Expression expression) {
  const auto [found, added] =
      known_.try_emplace({expression.kind, expression.rep, expression.symbol, expression.operands,
                          bits_of(expression.number), expression.function});
  if (!added) return found->second;
  expression.block = program_->step;
  for (const Expr operand : expression.operands) {
    expression.block = deeper(expression.block, operand->block);
    expression.stage = std::max(expression.stage, operand->stage);
  }
  return found->second = &program_->expressions.emplace_back(std::move(expression));
}

Expr Builder::fresh(std::string_view stem, Rep rep, Block& block, int stage) {
  // With the underscore, no name can be that of a type such as i64.
  return &program_->expressions.emplace_back(
      Expression{.kind = Kind::variable,
                 .rep = rep,
                 .symbol = {fmt::format("{}_{}", stem, names_++)},
                 .block = &block,
                 .stage = stage});
}

Expr Builder::literal(double x, Rep rep) {
  return shared({.kind = Kind::literal, .rep = rep, .number = x});
}
Expr Builder::named(const std::string& name, Rep rep) {
  return shared({Kind::variable, rep, {name}});
}

Expr Builder::as(Expr x, Rep rep) {
  if (x->rep == rep) return x;
  if (x->kind == Kind::literal && x->rep == Rep::counter) return literal(x->number, rep);
  // Counters and indices become one another directly. All else goes by way of f64.
  const bool is_direct =
      x->rep == Rep::f64 || rep == Rep::f64 || (x->rep == Rep::counter && rep == Rep::index);
  return shared({Kind::convert, rep, {}, {is_direct ? x : as(x, Rep::f64)}});
}

Expr Builder::arithmetic(const std::string& op, Expr a, Expr b) {
  const auto is = [](Expr x, double number) {
    return x->kind == Kind::literal && x->number == number;
  };
  if ((op == "+" && is(b, 0)) || (op == "*" && is(b, 1))) return a;
  if (a->rep == Rep::counter && b->rep == Rep::counter && a->kind == Kind::literal &&
      b->kind == Kind::literal) {
    if (op == "+") return count(std::lround(a->number + b->number));
    if (op == "*") return count(std::lround(a->number * b->number));
  }
  if (a->rep != Rep::index && b->rep != Rep::index)
    return shared({Kind::arithmetic, a->rep, {op}, {a, b}});
  return shared({Kind::arithmetic, Rep::index, {op}, {as(a, Rep::index), as(b, Rep::index)}});
}

Expr Builder::element(Expr array, Expr index) {
  const bool is_constant = array->kind == Kind::numbers || array->kind == Kind::table;
  return element(array, index, is_constant ? Rep::f64 : array->rep);
}

Expr Builder::element(Expr array, Expr index, Rep rep) {
  return shared({Kind::element, rep, {}, {array, index}});
}

Expr Builder::apply(const Function& function, Rep rep, std::vector<Expr> operands) {
  if (function.table) program_->headers.insert("core/kernel/quantile_tables.hpp");
  if (!function.header.empty()) program_->headers.insert(function.header);
  return shared(
      {.kind = Kind::apply, .rep = rep, .operands = std::move(operands), .function = &function});
}

Expr Builder::call(Symbol symbol, std::vector<Expr> operands, Rep rep) {
  return shared({Kind::call, rep, std::move(symbol), std::move(operands)});
}

Expr Builder::method(Expr object, const std::string& name, std::vector<Expr> operands, Rep rep) {
  operands.insert(operands.begin(), object);
  return shared({Kind::method, rep, {name}, std::move(operands)});
}

Expr Builder::member(Expr object, const std::string& name, Rep rep) {
  return shared({Kind::member, rep, {name}, {object}});
}

Expr Builder::closure(std::vector<Expr> parameters, Expr body) {
  parameters.push_back(body);
  return shared({Kind::closure, Rep::other, {}, std::move(parameters)});
}

Expr Builder::numbers(NodeId id) {
  if (const auto found = numbers_.find(id); found != numbers_.end()) return found->second;
  const std::vector<double>& items = (*graph_)[id].value->items;
  std::vector<double>& all = program_->kernel.arguments.numbers;
  if (items.size() > longest_inside || all.size() + items.size() > most_numbers) return table(id);
  const auto place = static_cast<double>(all.size());
  all.insert(all.end(), items.begin(), items.end());
  return numbers_[id] = shared({.kind = Kind::numbers, .rep = Rep::other, .number = place});
}

Expr Builder::table(NodeId id, bool aligned) {
  if (const auto found = tables_.find(id); found != tables_.end()) return found->second;
  const SharedValue& value = (*graph_)[id].value;
  const Expr table = tables_[id] = new_table();
  program_->kernel.arguments.tables.back() =
      aligned ? aligned_copy(value->items) : kernel_table<double>({value, &value->items});
  return table;
}

Expr Builder::staged_table(const SharedValue& value, i64 columns) {
  Expr& table = staged_[{value, columns}];
  if (table != nullptr) return table;
  table = new_table();
  const u64 words = 2 * value->items.size();
  const bool is_small = words <= most_staged_words / 2;
  program_->kernel.arguments.tables.back() =
      is_small ? aligned_copy(value->items) : kernel_table<double>({value, &value->items});
  if (!is_small || staged_words_ + words > most_staged_words) return table;
  staged_words_ += words;
  program_->headers.insert("core/kernel/staged.hpp");
  const std::string type = fmt::format("Staged<{}, {}, {}>::", reserve_shared(words),
                                       value->shape.size() / columns, columns);
  add({program_->stage, 0}, effect(call({type + "copy"}, {table, named("shared")})));
  return table = call({type + "view"}, {table, of_block("shared")});
}

u64 Builder::reserve_shared(u64 words) {
  std::vector<u64>& ends = program_->kernel.shared_ends;
  const u64 start = ends.empty() ? 0 : (ends.back() + 3) / 4 * 4;
  ends.push_back(start + words);
  return start;
}

Expr Builder::new_table(std::vector<double> items) {
  KernelArguments& arguments = program_->kernel.arguments;
  const std::size_t number = arguments.tables.size();
  arguments.tables.emplace_back();
  arguments.fill(number, std::move(items));
  return shared({.kind = Kind::table, .rep = Rep::other, .number = static_cast<double>(number)});
}

Expr Builder::state(const Prepared& plugin) {
  std::vector<const Setup*>& states = program_->kernel.arguments.states;
  const auto place = std::ranges::find(states, &plugin.setup) - states.begin();
  if (place == std::ssize(states)) {
    states.push_back(&plugin.setup);
    program_->state_scopes.push_back(plugin.scope);
  }
  return shared({.kind = Kind::state, .rep = Rep::other, .number = static_cast<double>(place)});
}

Expr Builder::call_plugin(const Prepared& plugin, const std::string& function,
                          std::vector<Expr> operands) {
  program_->headers.insert(plugin.header);
  if (!plugin.setup.state.empty()) operands.insert(operands.begin(), state(plugin));
  for (std::size_t k = 0; k < plugin.arguments.size(); ++k) {
    const NodeId id = plugin.arguments[k];
    const Shape shape = (*graph_)[id].shape;
    operands.push_back(plugin.takes[k] == 'n' ? call({"first_of"}, {numbers(id)})
                                              : call({"Vector"}, {table(id), count(shape.rows),
                                                                  count(shape.columns)}));
  }
  return call({function}, std::move(operands));
}

Block& Builder::block_for(const std::vector<Expr>& operands) const {
  Block* block = branches.empty() ? &root() : branches.back();
  for (const Expr operand : operands) block = deeper(block, operand->block);
  return *block;
}

Expr Builder::let(Expr value, double cost, const std::vector<Expr>& after) {
  std::vector<Expr> all = after;
  all.push_back(value);
  const Site site{&block_for(all), std::ranges::max(all, {}, &Expression::stage)->stage};
  const Expr name = fresh("v", value->rep, *site.block, site.stage);
  add(site, {.kind = Statement::Kind::let, .target = name, .value = value, .cost = cost});
  return name;
}

Expr Builder::let_first(Expr value, Expr index, double cost) {
  Block& block = block_for({value});
  if (block.kind != Block::Kind::loop || !is_of_counters(index)) return let(value, cost);
  const Expr name = fresh("v", value->rep, block, 0);
  add({&block, -1}, {.kind = Statement::Kind::let, .target = name, .value = value, .cost = cost});
  return name;
}

Expr Builder::variable(std::string_view stem, Expr value, Site site, int ready) {
  const Expr name = fresh(stem, value->rep, *site.block, ready);
  add(site, {.kind = Statement::Kind::variable, .target = name, .value = value});
  return name;
}

Expr Builder::array(std::string_view stem, Rep rep, i64 size, Site site, int ready) {
  const Expr name = fresh(stem, rep, *site.block, ready);
  Statement statement{.kind = Statement::Kind::array, .target = name, .size = size};
  const u64 bytes = (size * bytes_of(rep) + 7) / 8 * 8;
  if (program_->stack_bytes + bytes <= most_stack) {
    program_->stack_bytes += bytes;
  } else {
    statement.scratch_offset = program_->kernel.scratch_bytes;
    program_->kernel.scratch_bytes += bytes;
  }
  add(site, std::move(statement));
  return name;
}

Expr Builder::object(std::string_view stem, Symbol type, std::vector<Expr> arguments, Site site,
                     int ready) {
  const Expr name = fresh(stem, Rep::other, *site.block, ready);
  add(site, {.kind = Statement::Kind::object,
             .target = name,
             .type = std::move(type),
             .arguments = std::move(arguments)});
  return name;
}

void Builder::add(Site site, Statement statement) {
  site.block->stages[site.stage].statements.push_back(std::move(statement));
}

Statement Builder::effect(Expr call, double cost) {
  return {.kind = Statement::Kind::effect, .value = call, .cost = cost};
}

Statement Builder::assign(Expr target, Expr value, double cost) {
  return {.kind = Statement::Kind::assign, .target = target, .value = value, .cost = cost};
}

Block& Builder::new_block(Block::Kind kind, Block* parent, int stage, double passes) {
  return program_->blocks.emplace_back(
      Block{.kind = kind,
            .parent = parent,
            .depth = parent != nullptr ? parent->depth + 1 : 0,
            .stage = stage,
            .runs = (parent != nullptr ? parent->runs : 1) * passes});
}

Block& Builder::loop(Site site, i64 trips, bool divided) {
  std::vector<Block*>& blocks = site.block->stages[site.stage].blocks;
  for (Block* const other : blocks) {
    if (other->kind == Block::Kind::loop && other->trips == trips && other->divided == divided)
      return *other;
  }
  Block& block = new_block(Block::Kind::loop, site.block, site.stage, static_cast<double>(trips));
  block.counter = fresh("i", Rep::counter, block, 0);
  block.trips = trips;
  block.divided = divided;
  return *blocks.emplace_back(&block);
}

Block& Builder::stopping_loop(Site site, i64 trips) {
  Block& block = loop(site, trips);
  if (block.stages.empty())
    block.runs = site.block->runs * std::min(static_cast<double>(trips), usual_passes);
  return block;
}

Block& Builder::branch(Site site, Expr condition) {
  Block& block = new_block(Block::Kind::branch, site.block, site.stage, 1e-6);
  block.condition = condition;
  return *site.block->stages[site.stage].blocks.emplace_back(&block);
}

Block& Builder::inline_block(Block::Kind kind, Block& parent, Expr condition) {
  Block& block = new_block(kind, &parent, 0, 1);
  if (kind == Block::Kind::each_lane) block.counter = named("lane", Rep::counter);
  block.condition = condition;
  return block;
}

}  // namespace tombola::loops
