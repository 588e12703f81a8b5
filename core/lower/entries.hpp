// Entries of every kind. A function is written out at each call, so the IR has no calls of its own.
#pragma once

#include "core/lower/lowering.hpp"

namespace tombola {

/// What the entry stands for, in the present scope. A function's parameters must be bound.
Term lower_entry(Lowering& lowering, const Entry& entry);
Term call_function(Lowering& lowering, const Entry& function, const Formula& call);
/// Makes something in the function's scope, where its parameters are the call's arguments.
Term within_function(Lowering& lowering, const Entry& function, const Formula& call,
                     const std::function<Term()>& make);
/// An entry with `repeat`.
Term lower_repeat(Lowering& lowering, const Entry& entry);
/// The first values of a loop or an equation. Each may read earlier ones whose names are free.
std::vector<Term> lower_start(Lowering& lowering, const Compound& block);

}  // namespace tombola
