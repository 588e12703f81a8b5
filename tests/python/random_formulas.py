"""Random formulas over small finite inputs, each with its exact value in every case."""

import itertools
import math
import operator
import random
import re
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np
from exact_rules import NAN, RULES, WORDS, array

MOST_CASES = 200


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
