"""The rules that random formulas are made from, each with its exact meaning.

The meanings follow the manual and share no code with the engine. Values are numpy arrays of Python
integers, fractions and NaN, so nothing is rounded but square roots, which have 40 decimals.

A rule is a template and its meaning. Each placeholder is a kind, with a digit if there are several:

    n, v, M   a number, vector or square matrix that a double holds exactly
    p         such a vector as an index, which tombola refuses if it holds only 0 and 1
    b, m      a truth value, and a vector of them
    s         a selection from a vector
    d, e      a vector of decimal data, moved about but not added up, and a selection from one
    g         labels to group by, which are data or a shuffle of data
    r         a number that has rounding error

No rule applies a jump, such as a comparison, `%` or an index, to an `r`. So rounding never decides
a result, and any disagreement is a bug. The other kinds are the constants and names in `WORDS`.
"""

import itertools
import math
import operator
from fractions import Fraction

import numpy as np

NAN = math.nan


def array(items):
    return np.array(items, dtype=object)


def has_nan(x):
    return any(item != item for item in np.ravel(array(x)))


def itemwise(function):
    """Broadcasts a function of numbers, with NaN for any NaN argument."""
    return lambda *arguments: np.frompyfunc(
        lambda *items: NAN if any(x != x for x in items) else function(*items), len(arguments), 1
    )(*arguments)


def reduction(function, least=0):
    """A function of vectors, which is NaN if they hold a NaN or fewer than `least` items."""
    return lambda *vs: NAN if len(vs[0]) < least or has_nan(vs) else function(*vs)


def ordering(function):
    """A function that compares all items, so that one NaN makes every result NaN."""
    return lambda v: array([NAN] * len(v) if has_nan(v) else function(v))


def where(condition, a, b):
    return np.frompyfunc(lambda c, a, b: NAN if c != c else a if c else b, 3, 1)(condition, a, b)


def at(x, index):
    """Indexes by computed numbers, which never count from the end."""
    if np.ndim(index):
        return array([at(x, i) for i in index])
    return x[int(index)] if index in range(len(x)) else np.full(x.shape[1:], NAN, object)[()]


def written_at(x, index):
    return at(x, index + len(x) if index < 0 else index)


def select(x, mask):
    """None stands for a selection whose length is unknown, of which every function is NaN."""
    return None if has_nan(mask) else x[mask.astype(bool)]


def of_selection(function, x, mask):
    return NAN if has_nan(mask) else function(select(x, mask))


def recur(size, step):
    """Gives `step` the index and a vector whose items are NaN until they are computed."""
    history = array([NAN] * size)
    for t in range(size):
        history[t] = step(t, history)
    return history


def coupled(lag, n, v, extreme, w):
    first, second = array([NAN] * len(v)), array([NAN] * len(v))
    for t in range(len(v)):
        first[t] = (n if t < lag else second[t - lag]) - v[t]
        second[t] = extreme(first[t], w[t] + (second[t - 1] if t else 0))
    return first + second


def sqrt(x):
    return Fraction(math.isqrt(int(x * 10**80)), 10**40)


def correlation(a, b):
    a, b = a - mean(a), b - mean(b)
    return (a @ b) / sqrt((a @ a) * (b @ b)) if any(a) and any(b) else NAN


def one_hot(v):
    return equal(v[:, None], array(range(4)))


def by_column(function, matrix):
    return array([function(column) for column in matrix.T]).T


def by_group(function, v, labels, order):
    return array([function(v[labels == label]) for label in dict.fromkeys(order)])


def quantile(v, p):
    position = p * (len(v) - 1)
    low, high = np.sort(v)[[math.floor(position), math.ceil(position)]]
    return low + position % 1 * (high - low)


def interpolated(x, ys):
    """At the knots 0, 2, 4 and so on."""
    position = min(max(Fraction(x) / 2, 0), len(ys) - 1)
    low, high = ys[math.floor(position)], ys[math.ceil(position)]
    return low + position % 1 * (high - low)


def determinant(m):
    minors = (np.delete(m[1:], j, axis=1) for j in range(len(m)))
    return sum((-1) ** j * m[0, j] * determinant(x) for j, x in enumerate(minors)) if len(m) else 1


def first_unknown(m, v):
    """Of three equations that a large diagonal keeps far from singular, by Cramer's rule."""
    a = m[:3, :3] % 3 + 9 * np.eye(3, dtype=int).astype(object)
    if has_nan(a) or has_nan(v[:3]):
        return NAN
    return Fraction(determinant(np.column_stack([v[:3], a[:, 1:]]))) / determinant(a)


def comparison(function):
    return itemwise(lambda a, b: int(function(a, b)))


equal, greater = comparison(operator.eq), comparison(operator.gt)
negate = itemwise(lambda a: 1 - a)
maximum, minimum = itemwise(max), itemwise(min)
mean = reduction(lambda v: Fraction(sum(v)) / len(v), least=1)
var = reduction(lambda v: Fraction(sum((v - mean(v)) ** 2)) / (len(v) - 1), least=2)
sd = reduction(lambda v: sqrt(var(v)), least=2)
corr = reduction(correlation, least=2)
median = reduction(lambda v: mean(np.sort(v)[[(len(v) - 1) // 2, len(v) // 2]]), least=1)
sort = ordering(sorted)
order = ordering(lambda v: np.argsort(v, kind="stable").tolist())
rank = ordering(lambda v: [Fraction(int((v < x).sum() + (v <= x).sum()) + 1, 2) for x in v])
ENDS = {"min": reduction(min, least=1), "max": reduction(max, least=1), "median": median}
PLACES = {
    "argmin": reduction(lambda v: int(np.argmin(v)), least=1),
    "argmax": reduction(lambda v: int(np.argmax(v)), least=1),
}
RUNNING = {
    "cumsum": np.cumsum,
    "cummin": lambda v: array(list(itertools.accumulate(v, minimum))),
    "cummax": lambda v: array(list(itertools.accumulate(v, maximum))),
}

WORDS = {
    "c": {str(c): c for c in (0, 1, 2, 3, -1, -2)},
    "i": {str(i): i for i in (0, 1, -1, -2)},
    "lag": {str(lag): lag for lag in (1, 2, 3, 17)},
    "tenths": {text: Fraction(text) for text in ("0.1", "0.3", "-0.7", "1.1")},
    "op": {"+": operator.add, "-": operator.sub, "*": operator.mul},
    "plus": {"+": operator.add, "-": operator.sub},
    "divide": {"%": itemwise(operator.mod), "//": itemwise(operator.floordiv)},
    "by": {str(by): by for by in (2, 3, -3)},
    "is": {
        "==": equal,
        ">": greater,
        "!=": comparison(operator.ne),
        "<=": comparison(operator.le),
    },
    "logic": {"and": minimum, "or": maximum},
    "extreme": {"min": minimum, "max": maximum},
    "unary": {
        "abs": abs,
        "-": operator.neg,
        "floor": itemwise(math.floor),
        "round": itemwise(round),
        "sign": itemwise(lambda x: (x > 0) - (x < 0)),
    },
    "map": {"sort": sort, "order": order, "rank": rank, **RUNNING},
    "reduce": {"sum": sum, **ENDS, **PLACES},
    "end": {"sum": sum, **ENDS},
    "share": {text: Fraction(text) for text in ("0", "0.25", "0.3", "0.5", "1")},
    "test": {"any": reduction(lambda m: int(any(m))), "all": reduction(lambda m: int(all(m)))},
    "statistic": {"sum": sum, "mean": mean, "var": var, "sd": sd, **ENDS},
}

# `N` is the length of the vectors. In a recurrence, `A: ...;` defines a new entry of the model.
RULES = {
    "n": {
        "({n} {op} {n2})": lambda a, op, b: op(a, b),
        "({n} {divide} {by})": lambda n, divide, by: divide(n, by),
        "where({b}, {n}, {n2})": where,
        "{reduce}({v})": lambda f, v: f(v),
        "{reduce}({s})": lambda f, s: f(s),
        "{reduce}(diff({v}))": lambda f, v: f(np.diff(v)),
        "{reduce}(flatten({M}))": lambda f, m: f(m.ravel()),
        "{reduce}(concat({v}, {n}, {s}))": lambda f, v, n, s: f(array([*v, n, *s])),
        "{reduce}({v}, by={g})[{i}]": lambda f, v, g, i: by_group(f, v, *g)[i],
        "len({s})": len,
        "prod({s})": math.prod,
        "sum({m})": sum,
        "{v}[{i}]": written_at,
        "{v}[{n}]": at,
        "{s}[{i}]": written_at,
        "{s}[{n}]": at,
        "{s}[[0, -1]][{i}]": lambda s, i: written_at(s, [0, -1][i]),
        "{map}({v})[-1]": lambda f, v: f(v)[-1],
        "{M}[{n}, {n2}]": lambda m, i, j: at(at(m, i), j),
        "{M}[{i}, {n}]": lambda m, i, j: at(m[i], j),
        "({v} @ {v2})": operator.matmul,
        "({v} @ {M} @ {v})": lambda v, m: v @ m @ v,
        "{reduce}({v} @ (column({v2}) == (0..3)))": lambda f, v, g: f(v @ one_hot(g)),
        "sum(({v} @ (column({v2}) == (0..3)))^2)": lambda v, g: sum((v @ one_hot(g)) ** 2),
    },
    "v": {
        "({v} {op} {v2})": lambda a, op, b: op(a, b),
        "({v} {op} {n})": lambda a, op, b: op(a, b),
        "({v} * {m})": operator.mul,
        "({v} {divide} {by})": lambda v, divide, by: divide(v, by),
        "({unary}({v}))": lambda f, v: f(v),
        "{extreme}({v}, {c})": lambda f, v, c: f(v, c),
        "where({m}, {v}, {v2})": where,
        "{map}({v})": lambda f, v: f(v),
        "rank({d})": rank,
        "{v}[{p}]": at,
        "{v}[order({v2})]": lambda v, w: at(v, order(w)),
        "{M}[{n}]": at,
        "{reduce}({M})": by_column,
        "{reduce}({M}, axis=1)": lambda f, m: by_column(f, m.T),
        "diag({M})": np.diag,
        "concat({n}, {v}[1..N - 1])": lambda n, v: array([n, *v[1:]]),
        "({M} @ {v})": operator.matmul,
        "({v} @ {M})": operator.matmul,
        "each(t, N, {v}[t - {lag}*{b}])": lambda v, lag, b: at(v, array(range(len(v))) - lag * b),
        "A: each(t, N, where(t < {lag}, {n}, A[t - {lag}]) {op} {v}[t]); A": (
            lambda lag, n, op, v: recur(len(v), lambda t, a: op(n if t < lag else a[t - lag], v[t]))
        ),
        "A: each(t, N, where({m}[t], {v}[t], A[t - 1] {plus} A[t - {lag}])); A": (
            lambda m, v, plus, lag: recur(
                len(v), lambda t, a: where(m[t], v[t], plus(at(a, t - 1), at(a, t - lag)))
            )
        ),
        "A: each(t, N, where({v}[t] < t, A[abs({v}[t])] + 1, {v2}[t])); A": lambda v, w: recur(
            len(v), lambda t, a: where(greater(t, v[t]), at(a, abs(v[t])) + 1, w[t])
        ),
        "A: each(t, N, where(t == 0, {n}, {reduce}(A[(1..N) <= t]) % 5) - {v}[t]); A": (
            lambda n, f, v: recur(len(v), lambda t, a: (f(a[:t]) % 5 if t else n) - v[t])
        ),
        "A: each(t, N, sum(each(j, N, where(j < t, A[j] {is} {v}[j], {m}[t])))); A": (
            lambda test, v, m: recur(
                len(v), lambda t, a: sum(test(a[:t], v[:t])) + (len(v) - t) * m[t]
            )
        ),
        "A: each(t, N, where(t < {lag}, {n}, B[t - {lag}]) - {v}[t]); "
        "B: each(t, N, {extreme}(A[t], {v2}[t] + where(t == 0, 0, B[t - 1]))); (A + B)": coupled,
    },
    "p": {"{v}": lambda v: v},
    "M": {
        "({M} {op} {v})": lambda m, op, v: op(m, v),
        "(column({v}) {op} {v2})": lambda v, op, w: op(v[:, None], w),
        "(1*(column({v}) {is} {v2}))": lambda v, test, w: test(v[:, None], w),
        "transpose({M})": np.transpose,
        "diag({v})": np.diag,
        "{map}({M}, axis=1)": lambda f, m: by_column(f, m.T).T,
        "sort({M})": lambda m: by_column(sort, m),
        "({M} @ {M2})": operator.matmul,
        "{M}[order({v}), order({v})]": lambda m, v: at(at(m, order(v)).T, order(v)).T,
    },
    "b": {
        "({n} {is} {c})": lambda a, test, b: test(a, b),
        "({b} {logic} {b2})": lambda a, logic, b: logic(a, b),
        "{test}({m})": lambda f, m: f(m),
        "{test}({s} > {c})": lambda f, s, c: f(greater(s, c)),
    },
    "m": {
        "({v} {is} {c})": lambda a, test, b: test(a, b),
        "({v} {is} {v2})": lambda a, test, b: test(a, b),
        "({v} {is} {n})": lambda a, test, b: test(a, b),
        "({m} {logic} {m2})": lambda a, logic, b: logic(a, b),
        "(not {m})": negate,
    },
    "s": {
        "{v}[{m}]": select,
        "({v}[{m}] {op} {v2}[{m}])": lambda v, m, op, w: select(op(v, w), m),
        "({s} {op} {c})": lambda s, op, c: op(s, c),
        "{map}({s})": lambda f, s: f(s),
        "{s}[{s} {is} {c}]": lambda s, test, c: select(s, test(s, c)),
    },
    "d": {
        "{d}[order({v})]": lambda d, v: at(d, order(v)),
        "({d} * sign({v}))": lambda d, v: d * WORDS["unary"]["sign"](v),
        "where({m}, {d}, {d2})": where,
        "{extreme}({d}, {d2})": lambda f, a, b: f(a, b),
        "sort({d})": sort,
    },
    "e": {"{d}[{m}]": select},
    "r": {
        "{statistic}({d})": lambda f, d: f(d),
        "{statistic}({e})": lambda f, e: f(e),
        "{statistic}({s})": lambda f, s: f(s),
        "({statistic}({d}[{m}]) - {statistic}({d}[not {m}]))": lambda f, d, m: (
            of_selection(f, d, m) - of_selection(f, d, negate(m))
        ),
        "corr({d}, {v})": corr,
        "corr({d}[{m}], {v}[{m}])": lambda d, m, v: (
            NAN if has_nan(m) else corr(select(d, m), select(v, m))
        ),
        "({d} @ {m})": operator.matmul,
        "cumsum({d})[{i}]": lambda d, i: np.cumsum(d)[i],
        "{end}({d} @ (column({v}) == (0..3)))": lambda f, d, g: f(d @ one_hot(g)),
        "{statistic}({d}, by={g})[{i}]": lambda f, d, g, i: by_group(f, d, *g)[i],
        "quantile({d}, {share})": lambda d, p: reduction(lambda v: quantile(v, p), least=1)(d),
        "quantile({e}, [0.5, {share}])[1]": lambda e, p: reduction(
            lambda v: quantile(v, p), least=1
        )(e),
        "interp({n}, 2*(0..N - 1), {d})": lambda n, d: NAN if n != n else interpolated(n, d),
        "det({M}[0..2, 0..2] % 3)": lambda m: determinant(m[:3, :3] % 3),
        "solve({M}[0..2, 0..2] % 3 + 9*eye(3), {v}[0..2])[0]": first_unknown,
        "({r} {plus} {r2})": lambda a, plus, b: plus(a, b),
        "({r} {plus} {tenths}*{n})": lambda r, plus, c, n: plus(r, c * n),
        "abs({r})": abs,
        "{extreme}({r}, {tenths})": lambda f, r, c: f(r, c),
        "where({b}, {r}, {r2})": where,
    },
}
