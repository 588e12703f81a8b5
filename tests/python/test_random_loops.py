"""Random loops and functions give what a plain interpreter does, sample by sample and in a run.

Each seed is one experiment, whose formulas mean the same in Python. For a long run:

    TOMBOLA_TEST_SEEDS=100..999 python tests/python/test_random_loops.py
"""

import json
import os
import random
import subprocess
import tempfile
from types import SimpleNamespace

import numpy as np

DEVICE = os.environ.get("TOMBOLA_TEST_DEVICE", "cpu")
FIRST, LAST = map(int, os.environ.get("TOMBOLA_TEST_SEEDS", "0..1").split(".."))
SAMPLES = 300
INPUTS = {"a": "integers(0, 40)", "b": "integers(0, 6)", "z": "integers(0, 9, size=50)"}
FUNCTIONS = {"mix(x, y=3)": "(2*x + y + b) % 11"}


def number(rng, names, vectors, depth=2):
    """A formula of small whole numbers, which doubles hold exactly."""

    def part():
        return number(rng, names, vectors, depth - 1)

    if depth == 0 or rng.random() < 0.15:
        return rng.choice([*names, str(rng.randrange(7))])
    vector, size = rng.choice(list(vectors.items()))
    return rng.choice(
        [
            lambda: f"({part()} + {part()}) % 23",
            lambda: f"abs({part()} - {part()})",
            lambda: f"where({part()} < {part()}, {part()}, {part()})",
            lambda: f"mix({part()}, y={part()})",
            lambda: f"{vector}[({part()}) % {size}]",
            lambda: f"sum({vector}) % 17",
        ]
    )()


def loop(rng, names, vectors, name, may_nest):
    x, y, v = (name + letter for letter in "xyv")
    size = rng.choice([2, 3, 12])
    start = {x: number(rng, names, vectors), y: number(rng, names, vectors)}
    start[v] = f"({number(rng, names, vectors)} + arange({size})) % 5"
    steps = rng.choice(["40", "a", "3"] if may_nest else ["4", "b"])
    names, vectors = [*names, x, y, "step"], vectors | {v: size}
    made = {"start": start, "steps": steps, "repeat": []}
    if rng.random() < 0.5:
        made["while"] = f"{number(rng, names, vectors)} + {x} != 5"
    for k in range(rng.randrange(2, 6)):
        formula, local = number(rng, names, vectors), f"{name}t{k}"
        kind = rng.choice(["state", "state", "item", "vector", "local", "loop"])
        if kind == "loop" and may_nest:
            made["repeat"].append((local, loop(rng, names, vectors, local, False)))
            names = [*names, f"{local}.{local}x", f"{local}.steps"]
        elif kind == "item":
            made["repeat"].append((f"{v}[({number(rng, names, vectors)}) % {size}]", formula))
        elif kind == "vector":
            made["repeat"].append((v, f"(cumsum({v}) + {formula}) % 7"))
        else:
            made["repeat"].append((rng.choice([x, y]) if kind == "state" else local, formula))
            names = [*names, made["repeat"][-1][0]]
    if rng.random() < 0.6:
        made["until"] = f"({number(rng, names, vectors)} + step) % 13 == 0"
    return made


def interpret(made, around):
    """The last values of a loop, and the path of its vector."""
    state = {name: eval(formula, around) for name, formula in made["start"].items()}
    vector, steps, path = list(state)[-1], eval(made["steps"], around), []
    while len(path) < steps:
        names = around | state | {"step": len(path), vector: state[vector].copy()}
        if not eval(made.get("while", "True"), names):
            break
        for target, value in made["repeat"]:
            names["_"] = interpret(value, names) if isinstance(value, dict) else eval(value, names)
            exec(f"{target} = _", names)
        state = {name: names[name] for name in state}
        path.append(state[vector])
        if eval(made.get("until", "False"), names):
            break
    whole = SimpleNamespace(**{vector: np.array(path + [state[vector]] * (steps - len(path)))})
    return SimpleNamespace(**state, steps=len(path), path=whole)


def yaml_lines(entries, indent):
    for key, value in entries.items() if isinstance(entries, dict) else entries:
        yield f"{indent}{key}: " + (json.dumps(value) if isinstance(value, str) else "")
        if not isinstance(value, str):
            yield from yaml_lines(value, indent + "  ")


def tombola(text, *words):
    with tempfile.TemporaryDirectory() as folder:
        words = ["tombola", words[0], "-", "--json", "--device", DEVICE, *words[1:]]
        done = subprocess.run(words, input=text, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def check(seed):
    rng = random.Random(seed)
    loops, names, results = {}, ["a", "b"], {}
    for name in "pq":
        loops[name] = loop(rng, names, {"z": 50}, name, True)
        names = [*names, f"{name}.{name}x"]
        results[f"{name}_end"] = f"{name}.{name}y + 50*{name}.steps + {name}.{name}v"
        if loops[name]["steps"] != "a" and rng.random() < 0.3:
            results[f"{name}_path"] = f"{name}.path.{name}v"
    model = FUNCTIONS | {"arange(n)": "0..n-1"} | loops | results
    outputs = {name: f"mean({name})" for name in results}
    sections = {"samples": str(SAMPLES), "inputs": INPUTS, "model": model, "outputs": outputs}
    text = "\n".join(yaml_lines(sections, "")) + "\n"

    shown = tombola(text, "sample", "--count", str(SAMPLES))
    for k in range(SAMPLES):
        around = {name: np.array(shown[name][k], int)[()] for name in INPUTS}
        around |= {"where": lambda c, x, y: x if c else y, "cumsum": np.cumsum, "arange": np.arange}
        for key, formula in FUNCTIONS.items():
            exec(f"def {key}: return {formula}", around)
        for name, made in loops.items():
            around[name] = interpret(made, around)
        for name, formula in results.items():
            assert np.array_equal(shown[name][k], eval(formula, around)), f"{name}, {k}\n{text}"
    for name, output in tombola(text, "run")["outputs"].items():
        np.testing.assert_allclose(output["value"], np.mean(shown[name], 0), 0, 1e-9, err_msg=text)


def test_random_loops_agree_with_an_interpreter():
    for seed in range(FIRST, LAST + 1):
        check(seed)


if __name__ == "__main__":
    test_random_loops_agree_with_an_interpreter()
