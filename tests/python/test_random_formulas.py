"""Random formulas give the values, means and p-values that exact arithmetic does.

Each seed is one experiment, which runs with and without the compiler's optional rewrites. This file
is also a script that needs only numpy. For a long run:

    TOMBOLA_TEST_SEEDS=100..999 python tests/python/test_random_formulas.py
"""

import json
import os
import subprocess
import tempfile
from fractions import Fraction

import numpy as np
from random_formulas import Generator

DEVICE = os.environ.get("TOMBOLA_TEST_DEVICE", "cpu")
FIRST, LAST = map(int, os.environ.get("TOMBOLA_TEST_SEEDS", "0..2").split(".."))
KINDS = "nnnnvvbrrrr"
TIE = Fraction(1, 10**30)  # Equal sums of square roots differ by less than this.


def rounding(formula):
    """A generous bound on the rounding error of a formula."""
    return 1e-11 * max(formula.scale, 1) if formula.kind in "dr" else 0


def output(generator, formula, name):
    """The text and the expected fields of a number's p-value, or else of its mean."""
    *values, observed = formula.values
    valid = [(x, w) for x, w in zip(values, generator.weights, strict=True) if x == x]
    total = sum(w for _, w in valid)
    fields = {"used": len(valid), "invalid": len(values) - len(valid)}
    doubtful = any(TIE < abs(x - observed) <= rounding(formula) for x, _ in valid)
    if doubtful or observed != observed or formula.inputs & generator.unobserved:
        return f"mean({name})", fields | {"value": sum(x * w for x, w in valid) / total}
    tail, sign = ("upper", 1) if len(formula.text) % 2 else ("lower", -1)
    hits = [w for x, w in valid if sign * (x - observed) >= -TIE]
    ties = sum(abs(x - observed) <= TIE for x, _ in valid)
    fields |= {"observed": observed, "hits": len(hits), "ties": ties, "value": sum(hits) / total}
    return f"pvalue({name}, tail={tail})", fields


def experiment(generator, formulas):
    sections = {"data": generator.data, "inputs": generator.inputs, "model": {}, "outputs": {}}
    for i, formula in enumerate(formulas):
        sections["model"] |= {**formula.entries, f"f{i}": formula.text}
        if formula.kind in "nr":
            sections["outputs"][f"o{i}"] = output(generator, formula, f"f{i}")[0]
    lines = ["sampler: all", "invalid: skip"]
    for section, entries in sections.items():
        if entries:
            lines += [f"{section}:", *(f"  {name}: {text}" for name, text in entries.items())]
    return "\n".join(lines) + "\n"


def tombola(text, passes, *words):
    environment = {k: v for k, v in os.environ.items() if k != "TOMBOLA_PASSES"} | passes
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(
            ["tombola", *words, "-", "--json", "--device", DEVICE],
            input=text,
            env=environment,
            cwd=folder,
            capture_output=True,
            text=True,
        )
    if done.returncode:
        raise ChildProcessError(f"exit status {done.returncode}: {done.stderr}")
    return json.loads(done.stdout)


def differ(actual, expected, tolerance):
    actual, expected = np.array(actual, float), np.array(expected, float)
    return actual.shape != expected.shape or not np.allclose(
        actual, expected, rtol=0, atol=tolerance, equal_nan=True
    )


def disagreements(generator, formulas, passes):
    """Yields each formula that tombola gets wrong, and how. A refusal counts against them all."""
    text = experiment(generator, formulas)
    try:
        samples = tombola(text, passes, "sample", "--count", str(len(generator.weights)))
        results = tombola(text, passes, "run", "--threads", "1") if "outputs:" in text else None
    except ChildProcessError as error:
        yield from ((formula, str(error)) for formula in formulas)
        return
    for i, formula in enumerate(formulas):
        cases = zip(samples[f"f{i}"], formula.values[:-1], strict=True)
        for case, (actual, expected) in enumerate(cases):
            if differ(actual, expected, rounding(formula)):
                yield formula, f"case {case} is {actual}, not {np.array(expected, float)}"
        if formula.kind in "nr":
            call, fields = output(generator, formula, f"f{i}")
            measured = "value" if call.startswith("mean") else "observed"
            for key, expected in fields.items():
                actual = results["outputs"][f"o{i}"][key]
                if differ(actual, expected, 1e-10 + (key == measured) * rounding(formula)):
                    yield formula, f"{key} of {call} is {actual}, not {float(expected)}"


def inner(formula):
    """Its computed parts. A selection has no fixed shape to compare, so its parts stand for it."""
    for part in formula.parts:
        if part.parts:
            yield from inner(part) if part.kind in "se" else [part]


def smallest_failure(generator, candidates, passes):
    """Reports on the innermost formula that fails in an experiment of its own, if any does."""
    for formula in candidates:
        for _, problem in disagreements(generator, [formula], passes):
            report = f"{problem}\n{experiment(generator, [formula])}"
            return smallest_failure(generator, inner(formula), passes) or report
    return None


def failures(seed):
    generator = Generator(seed)
    formulas = [generator.formula(kind, depth=3) for kind in KINDS]
    for passes in ({}, {"TOMBOLA_PASSES": "none"}):
        if found := list(disagreements(generator, formulas, passes)):
            wrong = {formula.text: formula for formula, _ in found}
            wrong = [wrong[text] for text in sorted(wrong, key=len)]
            report = smallest_failure(generator, wrong, passes)
            report = report or f"{found[0][1]}\n{experiment(generator, formulas)}"
            yield f"Seed {seed}, with {passes or 'every pass'}: {report}"


def test_random_formulas_agree_with_exact_arithmetic():
    failed = []
    for seed in range(FIRST, LAST + 1):
        with np.errstate(invalid="ignore"):
            for report in failures(seed):
                print(report, flush=True)
                failed.append(seed)
    assert not failed, f"seeds {sorted(set(failed))} failed"


if __name__ == "__main__":
    test_random_formulas_agree_with_exact_arithmetic()
    print(f"Seeds {FIRST} to {LAST} passed.")
