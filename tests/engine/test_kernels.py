import ast
import errno
import importlib.util
import inspect
import multiprocessing
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import bootreport
from bootreport import DataError, stages
from bootreport.bootstrap import compiled, kernels
from bootreport.bootstrap.compiled import Kernel
from bootreport.bootstrap.sorting import binned_sort
from bootreport.model.samples import Group, Sample
from bootreport.statistics import STATISTICS
from bootreport.statistics.question import Question

X = np.random.default_rng(0).lognormal(size=41)
ROW = np.arange(41)
LIMITS = np.where(ROW % 3, 0.4, 1.1)


def double(x):
    return 2 * x


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    return tmp_path


@pytest.mark.parametrize(
    ("name", "sample", "keys"),
    [
        ("mean", Sample(X), {"detailed": True}),
        ("mean", Sample(X[:40]), {"block": 3}),
        ("mean", Sample(np.tile(X, 9)), {"methods": ("percentile",)}),
        ("sd", Sample(X[:38], strata=ROW[:38] % 3), {}),
        ("correlation", Sample(X[:39], paired=X[2:], clusters=ROW[:39] // 2), {}),
        ("mean", Sample(np.maximum(X, LIMITS), detected=X >= LIMITS), {"detailed": True}),
        ("median", Sample(X, weights=1.0 + ROW, strata=ROW % 2, stratum_sizes=ROW * 0 + 30), {}),
    ],
)
def test_numpy_and_compiled_kernels_give_the_same_digits(monkeypatch, name, sample, keys):
    def analysed(seconds):
        monkeypatch.setattr(compiled, "_numpy_seconds_left", seconds)
        return stages.analyse(Group(sample), Question(STATISTICS[name], resamples=2001, **keys))

    in_numpy = analysed(1000.0)
    assert compiled._numpy_seconds_left < 1000
    in_numba = analysed(0.0)
    assert np.array_equal(in_numpy.replicates, in_numba.replicates)
    assert in_numpy.intervals == in_numba.intervals


def test_a_small_report_does_not_load_numba():
    program = (
        "import sys, pandas, bootreport\n"
        "import bootreport.bootstrap.compiled\n"
        "bootreport.bootstrap.compiled._numpy_seconds_left = 1000\n"
        "table = pandas.DataFrame({'lead': ['<1', '2', '3', '5', '4', '9', '2.5', '1.5']})\n"
        "for rows in table, table[1:]:\n"
        "    done = bootreport.report(rows, column='lead', statistics=['mean', 'geometric_mean'])\n"
        "    assert [result.status for result in done.results] == ['ok', 'ok']\n"
        "assert 'numba' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_kernel_uses_nothing_from_another_file():
    """Numba would keep running the old code after that file changed."""
    checked = 0
    for path in Path(bootreport.__file__).parent.rglob("*.py"):
        if "import Kernel" not in (source := path.read_text()):
            continue
        nodes = ast.parse(source).body
        imported = {
            alias.name
            for node in nodes
            if isinstance(node, ast.ImportFrom) and node.level
            for alias in node.names
        }
        for node in nodes:
            if "kernel" in str(list(map(ast.unparse, getattr(node, "decorator_list", ())))).lower():
                used = ast.walk(
                    ast.Module([s for s in node.body if not isinstance(s, ast.FunctionDef)], [])
                )
                assert imported.isdisjoint(n.id for n in used if isinstance(n, ast.Name)), node.name
                checked += 1
    assert checked > 5


def test_a_change_to_the_vector_code_is_compiled(cache):
    def sum_of_four_ones(source):
        (path := cache / "kernels.py").write_text(source)
        spec = importlib.util.spec_from_file_location("bootreport.bootstrap.changed", path)
        spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
        table, sums = np.array([[[1.0], [0.0]]]), np.empty((1, 1, 1))
        module.sum_draws(range(1), table, np.array([4]), 4, False, np.uint64(1), sums)
        return sums.item()

    source = inspect.getsource(kernels)
    assert sum_of_four_ones(source) == 4
    assert list(cache.rglob("*.nbc"))
    assert sum_of_four_ones(source.replace("code.fadd(total, ", "code.fsub(total,  ")) == -4


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
def test_a_damaged_cache_is_named(cache, ending):
    Kernel(double)(1)
    [file] = cache.rglob(f"*.{ending}")
    file.write_bytes(b"")
    with pytest.raises(DataError, match="Delete that folder") as raised:
        Kernel(double)(1)
    assert str(file.parent) in str(raised.value)
    shutil.rmtree(file.parent)
    assert Kernel(double)(2) == 4


def test_a_kernel_runs_without_a_folder_for_its_cache():
    exec("def treble(x): return 3 * x", defined := {})  # Numba finds no folder for such a function
    assert Kernel(defined["treble"])(2) == 6


def test_a_kernel_runs_where_its_cache_cannot_be_written(cache, monkeypatch):
    def full(*paths):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.replace", full)
    assert Kernel(double)(2) == 4
    assert not list(cache.rglob("*.nbc"))


def _limits():
    return bootreport.analyze(np.arange(500.0), methods=["percentile"], threads=2).best.bounds


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*multi-threaded")
def test_a_forked_process_can_draw_on_threads():
    here = _limits()
    fork = multiprocessing.get_context("fork")
    child = fork.Process(target=lambda: sys.exit(_limits() != here), daemon=True)
    child.start()
    child.join(30)
    assert child.exitcode == 0


def test_a_failure_cancels_the_work_that_has_not_begun():
    begun = []

    def work(item):
        begun.append(item)
        time.sleep(0.05 * bool(item))
        return 1 / item

    with pytest.raises(ZeroDivisionError):
        compiled.thread_map(work, range(100), threads=2)
    time.sleep(0.2)
    assert len(begun) < 8


@pytest.mark.parametrize("size", [1, 2, 49, 9999])
def test_the_binned_sort_agrees_with_numpys(size):
    rng = np.random.default_rng(size)
    normal = rng.normal(size=size)
    odd = rng.choice([-np.inf, np.inf, np.nan, 0, 1.7e308, -1.7e308, 5e-324], size)
    rows = [normal, 1 / normal, normal.round(), 1e15 + normal, np.ones(size), odd]
    values = np.array([*rows, np.where(normal > 1.5, odd, normal)])
    before = values.copy()
    np.testing.assert_array_equal(binned_sort(values), np.sort(values))
    np.testing.assert_array_equal(values, before)


@pytest.mark.parametrize("threads", [1, 2, 3, 64])
@pytest.mark.parametrize(("replicates", "draws"), [(9999, 73), (39, 16_000), (9999, 0), (3, 10**6)])
def test_each_thread_that_starts_has_replicates(replicates, draws, threads):
    starts = compiled.thread_starts(replicates, draws, threads)
    assert starts[0] == 0
    assert len(starts) <= threads
    assert (np.diff([*starts, replicates]) > 0).all()
