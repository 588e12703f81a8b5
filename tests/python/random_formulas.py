"""Random formulas over small finite inputs, each with its exact value in every case.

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
import random
import re
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np

NAN = math.nan
MOST_CASES = 200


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


@dataclass
class Formula:
    kind: str
    text: str
    values: list  # One for each case, then one for the observed data.
    inputs: frozenset = frozenset()
    parts: tuple = ()
    entries: dict = field(default_factory=dict)  # What the model must define for it.
    scale: float = 0  # The largest magnitude in it or its parts, which bounds its rounding error.


def arrangements(items):
    if not items:
        yield ()
    for first in sorted(set(items)):
        rest = list(items)
        rest.remove(first)
        yield from ((first, *tail) for tail in arrangements(rest))


def compositions(total, parts):
    if parts == 1:
        yield (total,)
    else:
        for first in range(total + 1):
            yield from ((first, *tail) for tail in compositions(total - first, parts - 1))


def possible_inputs(rng, size):
    """Lists each input's text, kind, cases in order, weight of a case, and observed value."""
    labels = [rng.choice([0, 1, 1, 2]) if i < 3 or size < 7 else 0 for i in range(size - 1)] + [3]
    rare = [1, 1] + [0] * (size - 2)
    distinct = rng.sample(range(-1, size + 1), size)
    rng.shuffle(labels)
    rng.shuffle(rare)
    odds = array([rng.randint(1, 3) for _ in range(size)])

    def even(case):
        return 1

    def multinomial(case):
        return Fraction(math.prod(odds ** array(case)), math.prod(map(math.factorial, case)))

    def tuples(*values):
        return itertools.product(values, repeat=size)

    counts = f"multinomial(2, normalize({list(odds)}), observed={rare})"
    return [
        *[(f"shuffle({v})", "v", arrangements(v), even, v) for v in (labels, rare, distinct)],
        (f"signs({size})", "v", tuples(-1, 1), even, [1] * size),
        (counts, "v", compositions(2, size), multinomial, rare),
        (f"composition(2, {size})", "v", compositions(2, size), even, None),
        (f"integers(0, 2, size={size})", "v", tuples(0, 1, 2), even, None),
        (f"bernoulli(0.75, size={size})", "m", tuples(0, 1), lambda case: 3 ** sum(case), None),
        ("integers(-1, 3)", "n", range(-1, 4), even, None),
    ]


class Generator:
    """One seed's data and inputs, and any number of formulas over them."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.size = self.rng.choice([3, 4, 4, 5, 5, 6, 7, 9, 18])
        self.names = itertools.count()
        self.data, self.inputs, self.unobserved = {}, {}, set()
        self.leaves = {kind: [] for kind in RULES}
        self.made = {kind: [] for kind in RULES}
        self.groupings = []
        self.add_inputs()
        self.add_data()

    def add_inputs(self):
        candidates = possible_inputs(self.rng, self.size)
        self.rng.shuffle(candidates)
        chosen, room = {}, MOST_CASES
        for text, kind, cases, weight, observed in candidates:
            cases = list(itertools.islice(cases, room + 1))
            if len(cases) <= room and (chosen or kind == "v"):
                name = f"g{len(chosen)}"
                room //= len(cases)
                self.inputs[name] = text
                chosen[name] = kind, cases, weight, observed or cases[0]
                if observed is None:
                    self.unobserved.add(name)
        kinds, cases, weights, observed = zip(*chosen.values(), strict=True)
        cases = list(itertools.product(*cases))
        self.weights = [math.prod(map(operator.call, weights, case)) for case in cases]
        for i, (name, kind) in enumerate(zip(chosen, kinds, strict=True)):
            values = [array(case[i])[()] for case in [*cases, observed]]
            self.leaves[kind].append(Formula(kind, name, values, frozenset([name])))
        for g in self.leaves["v"]:
            if self.inputs[g.text].startswith("shuffle"):
                self.add_grouping(g.text, g.values, g.inputs)
            self.leaves["n"].append(self.apply("n", "{v}[{i}]", [g, self.word("i")]))
            for test, label in (("==", "1"), ("<=", "0")):
                words = [self.word("is", test), self.word("c", label)]
                self.leaves["m"].append(self.apply("m", "({v} {is} {c})", [g, *words]))

    def add_data(self):
        def draw(low, high):
            return [self.rng.randint(low, high) for _ in range(self.size)]

        offset = self.rng.choice([0, 0, 273, 10**6])
        for name, kind, value in [
            ("x", "v", draw(-3, 5)),
            ("W", "M", [draw(-2, 3) for _ in range(self.size)]),
            ("y", "d", [offset + Fraction(k, 10) for k in draw(-2, 7)]),
            ("z", "d", [offset + Fraction(k, 100) for k in draw(1, 30)]),
        ]:
            self.data[name] = str(np.array(value, float).tolist())
            values = [array(value)] * (len(self.weights) + 1)
            self.leaves[kind].append(Formula(kind, name, values, scale=offset * (kind == "d")))

        labels = [0, 1, *draw(0, 6)][: self.size]
        self.data["h"] = str(labels)
        self.add_grouping("h", [array(labels)] * (len(self.weights) + 1))

    def add_grouping(self, name, values, inputs=frozenset()):
        """Each case has its own labels, and the observed ones, which give the groups' order."""
        self.groupings.append(Formula("g", name, [(v, values[-1]) for v in values], inputs))

    def word(self, kind, text=None):
        text = text or self.rng.choice(list(WORDS[kind]))
        return Formula(kind, text, [WORDS[kind][text]] * (len(self.weights) + 1))

    def apply(self, kind, template, parts):
        number = next(self.names)
        text = re.sub(r"\b[AB]\b", rf"\g<0>{number}", template.replace("N", str(self.size)))
        texts = dict(zip(placeholders(template), (part.text for part in parts), strict=True))
        *definitions, text = text.format_map(texts).split("; ")
        entries = {name: entry for part in parts for name, entry in part.entries.items()}
        entries.update(definition.split(": ") for definition in definitions)
        unknown = None if kind in "se" else NAN
        values = [
            unknown if any(x is None for x in arguments) else RULES[kind][template](*arguments)
            for arguments in zip(*(part.values for part in parts), strict=True)
        ]
        scale = max([abs(float(x)) for x in numbers(values)] + [part.scale for part in parts])
        inputs = frozenset().union(*(part.inputs for part in parts))
        return Formula(kind, text, values, inputs, tuple(parts), entries, scale)

    def formula(self, kind, depth):
        """Some parts are used again, so that the compiler has common subexpressions to share."""
        if kind in WORDS:
            return self.word(kind)
        if kind == "g":
            return self.rng.choice(self.groupings)
        if self.leaves[kind] and (depth <= 0 or depth < 3 and self.rng.random() < 0.25):
            return self.rng.choice(self.leaves[kind])
        if self.made[kind] and depth < 3 and self.rng.random() < 0.2:
            return self.rng.choice(self.made[kind])
        for attempt in range(1, 100):
            # Leaves alone may give nothing usable, as when every input is 0 or 1.
            depth += attempt % 10 == 0
            template = self.rng.choice(list(RULES[kind]))
            kinds = [name.rstrip("2") for name in placeholders(template)]
            if depth <= 0 and kind in kinds:
                continue
            formula = self.apply(kind, template, [self.formula(k, depth - 1) for k in kinds])
            if usable(formula):
                if depth < 3:
                    self.made[kind].append(formula)
                return formula
        raise RuntimeError(f"found no usable formula of kind {kind}")


def placeholders(template):
    return list(dict.fromkeys(re.findall(r"{(\w+)}", template)))


def numbers(values):
    return {x for value in values if value is not None for x in np.ravel(array(value)) if x == x}


def usable(formula):
    """It must vary, and if its kind is exact, be so small that products of it are exact too."""
    found = numbers(formula.values)
    if formula.kind == "p" and found <= {0, 1}:
        return False
    exact = all(abs(x) <= 1000 and x * 8 % 1 == 0 for x in found)
    return formula.inputs and len(found) > 1 and (exact or formula.kind in "der")
