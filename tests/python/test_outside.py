"""Models that a command computes. The oracle is the same model written as a formula."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import yaml
from conftest import DEVICE, ROOT, command

SIMULATOR = [sys.executable, "-S", str(ROOT / "tests" / "python" / "simulator.py")]
OUTSIDE = {"command": SIMULATOR, "results": ["tip", "stress"]}
FORMULA = {"return": {"tip": "load*(length*length)/4", "stress": "load*length"}}
BEAM = {
    "samples": 300,
    "data": {"k": 2},
    "inputs": {"P": "uniform(1, 3)", "L": "uniform(0.5, 1)"},
    "model": {"b": "beam(P, k*L)"},
    "outputs": {"sag": "mean(b.tip)", "worst": "top(b.stress, 2, show=[P, b.tip])"},
}
RUN = ["tombola", "run", "beam.yaml", "-o", "out.h5", "--json", "--device", DEVICE]


def write(beam=OUTSIDE, **changes):
    experiment = {**BEAM, **changes}
    experiment["model"] = {"beam(load, length)": beam, **experiment["model"]}
    Path("beam.yaml").write_text(yaml.safe_dump(experiment, sort_keys=False))


def run(*options):
    return json.loads(command(*RUN[1:], *options))


def refusal(*options, status=1):
    done = subprocess.run([*RUN, *options], capture_output=True, text=True, timeout=120)
    assert done.returncode == status, done.stderr
    return done.stderr


def logged(column=2):
    lines = Path("rows.log").read_text().splitlines() if Path("rows.log").exists() else []
    return [line.split(maxsplit=2)[column] for line in lines]


def values(printed):
    def flat(x):
        return [y for item in x for y in flat(item)] if isinstance(x, list) else [x]

    fields = ("value", "first", "total", "hits", "observed", "counts")
    return [x for one in printed["outputs"].values() for f in fields for x in flat(one.get(f, []))]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except OSError:
        return False


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


# Each case has its changes to BEAM, and the points that it needs.
CASES = {
    "philox": ({}, 300),
    "every kind of output": (
        {
            "sampler": "sobol",
            "samples": 256,
            "outputs": {
                "ratio": "sd(b.tip)/mean(b.stress, where=P > 2)",
                "shape": "histogram(b.tip, bins=4, range=[0, 3])",
                "kept": "keep(b.tip, 20)",
                "low": "probability(b['stress'] < 3)",
            },
        },
        256,
    ),
    "sensitivity": ({"sampler": "latin", "outputs": {"s": "sensitivity(b.tip)"}}, 300 * 4),
    "derivative": ({"outputs": {"d": "derivative(mean(b.tip), k, step=0.1)"}}, 300 * 2),
    "calls of results and of constants": (
        {
            "model": {"b": "beam(beam(P, L).stress, length=beam(2, k).tip)"},
            "outputs": {"s": "sensitivity(b.tip)"},
        },
        300 * 8 + 1,
    ),
    "repeated points": ({"inputs": {"P": "integers(1, 4)", "L": "choice([1, 5])"}}, 8),
    "enumeration": (
        {
            "sampler": "all",
            "inputs": {"p": "shuffle([1, 2, 3, 4, 5])", "n": "binomial(2, 0.3)"},
            "model": {"b": "beam(p[0] + 10*p[1], n)"},
            "outputs": {"sag": "mean(b.tip)", "most": "max(b.stress)"},
        },
        20 * 3,
    ),
    "permutation test": (
        {
            "inputs": {"p": "shuffle([5, 4, 3, 2, 1])"},
            "model": {"b": "beam(p[0] + p[1], p[2])"},
            "outputs": {"p": "pvalue(b.stress)"},
        },
        None,
    ),
    "rare": (
        {
            "samples": 2**14,
            "inputs": {"P": "normal(2, 0.2)", "L": "normal(1, 0.1)"},
            "rare": "b.stress > 7",
            "outputs": {"p": "probability(b.stress > 7)"},
        },
        None,
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_a_command_gives_what_the_formula_gives_and_computes_no_point_twice(name):
    changes, points = CASES[name]
    write(FORMULA, **changes)
    expected = run()
    write(**changes)
    found = run()
    assert values(found) == pytest.approx(values(expected), rel=1e-9)
    assert "calls" not in expected
    assert found["calls"] == len(logged()) == len(set(logged())) == (points or found["calls"])
    assert run("--resume")["calls"] == 0


def test_batch_and_workers_change_no_result():
    write(outputs={**BEAM["outputs"], "middle": "quantile(b.tip, 0.5)"}, samples=100)
    grown = run("--set", "beam.workers=1")
    assert logged(1)[:5] == ["1", "4", "4", "4", "4"]
    Path("rows.log").unlink()
    assert run("--set", "beam.batch=7", "--set", "beam.workers=3")["outputs"] == grown["outputs"]
    assert max(map(int, logged(1))) == 7


def test_a_run_is_extended_without_computing_a_point_again():
    write()
    for samples, calls in (10, 10), (70, 60), (300, 230):
        extended = run("--resume", "--set", f"samples={samples}")
        assert extended["calls"] == calls
    assert "'k' in data differs" in refusal("--resume", "--set", "k=3", status=2)
    assert len(logged()) == 300
    assert run()["outputs"] == extended["outputs"]


def test_a_second_run_that_fails_early_is_not_mistaken_for_the_first():
    write({**OUTSIDE, "batch": 10, "workers": 1})
    run()
    first = Path("out.h5").read_bytes()
    Path("fault").write_text("320 sys.exit(1)")
    refusal()
    assert Path("out.h5").read_bytes() == first
    Path("fault").unlink()
    assert run("--resume")["calls"] == 280


def test_the_points_of_a_sweep_share_their_calls():
    write(data={"k": 2, "c": 1}, outputs={"sag": "mean(c*b.tip)"})
    assert [point["calls"] for point in run("--sweep", "c=1,2")] == [300, 0]


def test_shards_merge_into_the_whole_run():
    write(samples=256)
    for k in range(2):
        command("run", "beam.yaml", "--device", DEVICE, "--shard", f"{k}/2", "-o", f"{k}.h5")
    merged = json.loads(command("merge", "0.h5", "1.h5", "-o", "all.h5", "--json"))
    # The second shard needs the first 64 samples too, to set up the same accumulators.
    assert merged["calls"] == len(logged()) == 256 + 64
    assert merged["outputs"] == run()["outputs"]


@pytest.mark.skipif(shutil.which("ompi_info") is None, reason="there is no Open MPI")
def test_mpi_ranks_share_the_processes_and_survive_a_failure():
    write()
    mpirun = "mpirun --allow-run-as-root --oversubscribe --mca btl self,vader -n 2".split()
    Path("fault").write_text("100 sys.exit('no licence')")
    failed = subprocess.run([*mpirun, *RUN], capture_output=True, text=True, timeout=300)
    assert failed.returncode != 0 and "no licence" in failed.stderr
    Path("fault").unlink()
    done = subprocess.run([*mpirun, *RUN, "--resume"], capture_output=True, check=True, timeout=300)
    shared = json.loads(done.stdout)
    assert 0 < shared["calls"] < 300 and len(set(logged())) == 300
    assert set(logged(0)) == {"0", "1"}
    assert shared["outputs"] == run()["outputs"]


@pytest.mark.parametrize("rows", [20, 150])
@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_run_that_is_stopped_loses_no_batch_and_leaves_no_child(how, rows):
    write({**OUTSIDE, "batch": 20, "workers": 1})
    Path("fault").write_text(f"{rows} hang")
    with subprocess.Popen(RUN, stdout=subprocess.DEVNULL) as process:
        wait_for(lambda: Path("pids").exists() or process.poll() is not None)
        process.send_signal(how)
    child, grandchild = map(int, Path("pids").read_text().split())
    wait_for(lambda: not is_running(child))
    if how == signal.SIGKILL:
        os.kill(grandchild, signal.SIGKILL)
    else:
        assert process.returncode == 130
    wait_for(lambda: not is_running(grandchild))
    Path("fault").unlink()
    assert "--resume" in refusal(status=2)
    with next(Path().glob("out.h5.calls*")).open("ab") as journal:
        journal.write(b"a batch that was cut short")
    resumed = run("--resume")
    assert len(logged()) == len(set(logged())) == 300
    assert resumed["outputs"] == run()["outputs"]


def test_a_failure_keeps_the_samples_before_it_and_the_run_can_go_on():
    write({**OUTSIDE, "batch": 10, "workers": 1})
    Path("fault").write_text("200 sys.exit('the mesh is inside out')")
    said = refusal()
    assert "status 1" in said and "inside out" in said and "--resume -o out.h5" in said
    partial = json.loads(command("show", "out.h5", "--json"))
    assert partial["stopped_by"] == "failure" and 128 <= partial["samples"] <= 210
    Path("fault").unlink()
    assert run("--resume", "--set", "beam.batch=50")["samples"] == len(logged()) == 300


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("os.kill(os.getpid(), 11)", "killed by signal 11"),
        ("time.sleep(600)", "past its timeout of 3 s"),
        ("while True: print('1,2' * 1000)", "wrote over 16 MB"),
        ("sys.stderr.write('a\\n' * 10**7 + 'the end'); sys.exit(4)", "the end"),
        ("sys.exit()", "wrote nothing"),
        ("print('Beam 2.0')", "no column 'tip': its first line, the header, is 'Beam 2.0'"),
        ("rows *= 2", "wrote 2 rows after its header 'tip,stress', but was given 1"),
        ("rows = []", "wrote 0 rows"),
        ("print('tip,stress\\n*****,1'); sys.exit()", "wrote '*****' for a number"),
        ("print('tip,stress\\n1,5,2,5'); sys.exit()", "'1,5,2,5', which does not fit its header"),
        ("os.write(1, bytes(range(256))); sys.exit()", "wrote something that is not CSV"),
    ],
)
def test_a_program_that_misbehaves_ends_the_run_with_the_cause(fault, cause):
    write({**OUTSIDE, "timeout": "3s"})
    Path("fault").write_text(f"0 {fault}")
    said = refusal()
    assert cause in said and "load = " in said and len(said) < 2000
    assert not list(Path().glob("out.*"))


@pytest.mark.parametrize(
    ("text", "valid"),
    [
        ('\ufeff"","stress","tip"\r\n"1",2,1.5\r\n\r\n', True),
        ("\n# Beam 2.0\n tip , stress\n  0.15D+01,  2.0", True),
        (" # Beam, 2.0\ntip,stress\n1.5+000,5.3-122\n", True),
        ("tip,stress\n,2\n", False),
        ("tip,stress\n\n", False),
        ("tip,stress\n-nan,NA\n", False),
    ],
)
def test_results_are_read_as_programs_write_them(text, valid):
    Path("reply").write_text(text)
    write({**OUTSIDE, "command": ["cat", "reply"], "batch": 1}, samples=4, invalid="skip")
    sag = run()["outputs"]["sag"]
    assert (sag["value"], sag["invalid"]) == ((1.5, 0) if valid else (None, 4))


def test_arrays_take_a_column_each_and_the_words_of_a_command_stay_text():
    Path("there").mkdir()
    script = 'printf %s "$0" > word; tee given | sed 1s/x/y/g'
    word = "\"$(a) 'b' *\""
    experiment = {
        "samples": 1,
        "inputs": {"u": "uniform()"},
        "model": {"f(x, n=7)": {"command": ["sh", "-c", script, word], "results": {"y": 2}}},
        "outputs": {"m": "mean(f([1.5, 2])[1] + 0*u)"},
    }
    Path("there/a.yaml").write_text(yaml.safe_dump(experiment))
    assert json.loads(command("run", "there/a.yaml", "--json"))["outputs"]["m"]["value"] == 2
    assert Path("there/given").read_text() == "x[0],x[1],n\n1.5,2,7\n"
    assert Path("there/word").read_text() == word
    assert sorted(path.name for path in Path("results").iterdir()) == ["a-001.h5", "a-001.h5.calls"]


def test_a_crash_names_the_row_that_the_program_stopped_at():
    script = "echo tip,stress; echo 1,2; tail -n 2 > rest; echo no convergence; exit 1"
    write({**OUTSIDE, "command": ["sh", "-c", script], "batch": 3, "workers": 1})
    said = refusal()
    load = Path("rest").read_text().split(",")[0]
    assert f"3 rows, of which the first without a result is load = {load}," in said
    assert "no convergence" in said


def test_a_library_that_ends_the_process_does_not_pass_for_a_success():
    shutil.copytree(ROOT / "configs" / "outside", ".", dirs_exist_ok=True)
    Path("stop.c").write_text("#include <stdlib.h>\ndouble period_of() { exit(0); }")
    subprocess.run(["cc", "-shared", "-fPIC", "stop.c", "-o", "libpendulum.so"], check=True)
    done = subprocess.run(["tombola", "run", "linked.yaml"], capture_output=True, text=True)
    assert done.returncode == 1 and "ended the process" in done.stderr


def test_a_nan_argument_is_not_sent():
    write(model={"b": "beam(sqrt(P - 2), L)"}, invalid="skip")
    found = run()
    assert 100 < found["calls"] == 300 - found["outputs"]["sag"]["invalid"] < 200


def test_only_run_and_sample_run_the_program():
    write(**CASES["permutation test"][0])
    command("check", "beam.yaml", "--device", DEVICE)
    assert logged() == []
    write()
    run()
    command("show", "out.h5")
    command("report", "out.h5")
    assert len(logged()) == 300
    assert command("sample", "beam.yaml", "--count", 2).startswith("sample,P,L,b.tip,b.stress\n")
    assert len(logged()) == 302


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"model": {"b": "each(i, 3, beam(P, i).tip)"}}, "inside a loop or a solver"),
        ({"model": {"b": "root(x, beam(P, x).tip - 1, 0, 9)"}}, "inside a loop or a solver"),
        ({"outputs": {"m": "mean(b.tips)"}}, "did you mean 'tip'"),
        ({"outputs": {"m": "mean(b)"}}, "name one of its fields"),
        ({"outputs": {"m": "beam(mean(P), 1).tip"}}, "outside a reducer"),
        ({"outputs": {"m": "derivative(mean(b.tip), k)"}}, "give the derivative a step"),
        ({"data": {"k": "beam(1, 1).tip"}}, "only model and outputs"),
        ({"beam": {"command": "python3 beam.py"}}, "command is a list"),
        ({"beam": {**OUTSIDE, "worker": 2}}, "did you mean 'workers'"),
    ],
)
def test_a_mistake_is_refused_before_the_program_runs(changes, cause):
    write(**changes)
    assert cause in refusal(status=2)
    assert logged() == []


def test_the_pendulum_gives_its_period_as_a_program_and_as_a_library():
    shutil.copytree(ROOT / "configs" / "outside", "a, b")
    build = ["cc", "-O2", "pendulum.c", "-lm", "-o"]
    subprocess.run([*build, "pendulum"], cwd="a, b", check=True)
    library = [*build, "libpendulum.so", "-shared", "-fPIC", "-Wl,-soname,libpendulum.so.1"]
    linked = ["tombola", "run", "a, b/linked.yaml", "--json", "-o", "linked.h5"]
    assert "cannot load" in subprocess.run(linked, capture_output=True, text=True).stderr
    subprocess.run(library, cwd="a, b", check=True)
    period = json.loads(command("run", "a, b/pendulum.yaml", "--json"))["outputs"]["period"]
    # By quadrature of the elliptic integral.
    assert abs(period["value"] - 2.0809190) < 4 * period["std_error"] < 1e-3
    average = json.loads(command(*linked[1:]))["outputs"]["average"]
    assert average["value"] == pytest.approx(period["value"], rel=1e-12)
    command("verify", "a, b/period.hpp")
    subprocess.run([*library, "-O1"], cwd="a, b", check=True)
    said = subprocess.run([*linked, "--resume"], capture_output=True, text=True).stderr
    assert "libpendulum.so differs" in said
