"""Statistics that one file adds, and the rules that keep it at one file."""

import ast
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import bootreport
from bootreport import ManifestError, analyze
from bootreport.render.wording import messages
from bootreport.statistics import CONTRASTS, STATISTICS

PACKAGE = Path(bootreport.__file__).parent
MODULES = {
    path.relative_to(PACKAGE): ast.parse(path.read_text("utf-8")) for path in PACKAGE.rglob("*.py")
}
RNG = np.random.default_rng(4)
X, NOISE = RNG.exponential(size=(2, 30))
GROUP, BASELINE = RNG.normal(1, 1, 14), RNG.normal(0, 2, 25)


def test_the_slope_agrees_with_scipy():
    y = 3 * X + X * NOISE
    result = analyze(y, "slope", paired_with=X, resamples=49_999)
    fit = stats.linregress(X, y)
    assert result.estimate == approx(fit.slope)
    assert (result.effect, [peer.agrees for peer in result.cross_check.values()]) == (
        "higher",
        [True] * 3,
    )


def test_a_slope_needs_the_second_column_to_vary():
    result = analyze(NOISE, "slope", paired_with=np.full(30, 0.1))
    assert (result.status, result.estimate) == ("unavailable", None)


def test_hedges_g_is_students_t_rescaled():
    m, n = len(GROUP), len(BASELINE)
    d = stats.ttest_ind(GROUP, BASELINE).statistic * np.sqrt(1 / m + 1 / n)
    result = analyze(GROUP + 1e8, baseline=BASELINE + 1e8, contrast="hedges_g")
    assert result.estimate == approx(d * (1 - 3 / (4 * (m + n) - 9)), rel=1e-4)
    assert [peer.agrees for peer in result.cross_check.values()] == [True] * 3
    assert "student_t" not in result.intervals


def test_hedges_g_is_of_means_alone():
    with pytest.raises(ManifestError, match=r"hedges_g.*median"):
        analyze(GROUP, "median", baseline=BASELINE, contrast="hedges_g")


def test_no_code_tests_the_name_of_a_statistic_or_contrast():
    names = {*STATISTICS, *CONTRASTS}
    constants = {name.upper() for name in names} | {
        "ADJUSTED_DIFFERENCE",
        "STATISTICS",
        "CONTRASTS",
    }

    def names_one(comparison):
        parts = list(ast.walk(comparison))
        by_definition = any(getattr(part, "id", "") in constants for part in parts)
        by_text = any(isinstance(part, ast.Constant) and part.value in names for part in parts)
        field = getattr(comparison.left, "attr", "")
        return (by_definition or by_text) and field in (
            "name",
            "statistic",
            "statistics",
            "contrast",
        )

    tests = [
        f"{path}:{node.lineno}"
        for path, tree in MODULES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Compare) and names_one(node)
    ]
    assert tests == []


def test_every_code_has_one_sentence():
    sent = {
        node.args[0].value
        for tree in MODULES.values()
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("note", "message")
        if node.args and isinstance(node.args[0], ast.Constant)
    }
    assert len(sent) > 30
    assert sent - set(messages.SENTENCES) == set()
    assert sum(map(len, messages.TABLES)) == len(messages.SENTENCES)


def test_the_packages_import_each_other_in_no_circle():
    imports = {}
    for path, tree in MODULES.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.ImportFrom) and node.module and node.level == len(path.parts):
                home, target = path.parts[0].removesuffix(".py"), node.module.split(".")[0]
                imports.setdefault(home, set()).update({target} - {home})
    order = list(TopologicalSorter(imports).static_order())
    assert imports.get("model", set()) <= {"errors"}
    assert order.index("bootstrap") < order.index("intervals") < order.index("stages")


def test_no_two_classes_share_a_name():
    classes = (node for tree in MODULES.values() for node in tree.body)
    names = Counter(node.name for node in classes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []
