// The names of data, inputs and model: their order, their terms, and what formulas may call.
#pragma once

#include "core/front/data_files.hpp"
#include "core/front/inputs.hpp"

namespace tombola {

class Model : public Environment {
 public:
  Model(Plan& plan, DataFiles& files);

  /// Fills in the plan's variables.
  void lower_names();
  /// Null if there is none.
  const Variable* find(const std::string& name) const;
  /// The section that defines a function of this name, if one does.
  std::optional<Variable::Section> function_section(const std::string& name) const;
  /// Makes something while an entry of data is greater by `shift`. All that reads the entry is
  /// lowered again, on the same random numbers.
  Term with_shift(const Variable& parameter, const Value& shift, const std::function<Term()>& make);
  /// Makes what kernels compute. Why it may fail for a sample goes into the plan.
  void for_each_sample(const std::function<void()>& make);

  std::optional<Term> lookup(const std::string& name) override;
  std::optional<Term> call(const Formula& call) override;
  std::vector<std::string> names() const override;
  std::vector<std::string> function_names() const override;
  void refuse_misplaced(const Formula& unknown) const override;

  Lowering lowering;
  Planning planning;

 private:
  using Section = Variable::Section;
  struct UserFunction {
    /// Null if only the calling program defines it.
    const Entry* entry = nullptr;
    Section section = Section::data;
  };

  bool takes_word(const Formula& call, std::size_t place) const;
  bool is_input(std::size_t k) const;
  void declare_names();
  void warn_of_hidden_names();
  void lower_group(std::vector<std::size_t> group);
  void lower_loop(const std::vector<std::size_t>& group);
  void lower_readers_of(const std::string& name);
  void settle(Variable& variable, const Value* shift);

  Plan* plan_;
  DataFiles* files_;
  std::optional<Inputs> inputs_;
  std::map<std::string, UserFunction> functions_;
  std::map<std::string, std::size_t> places_;
  /// Those of the variables and then of the functions, what each reads, and their order.
  std::vector<const Entry*> entries_;
  std::vector<std::set<std::string>> reads_;
  std::vector<std::vector<std::size_t>> order_;
  /// The names that derivatives are taken by, and by how much each entry is shifted now.
  std::set<std::string> parameters_;
  std::map<std::size_t, Value> shifts_;
  Section section_ = Section::data;
};

}  // namespace tombola
