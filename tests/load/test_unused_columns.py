"""A column that neither a key nor a convention uses never changes a number."""

import random
from collections import Counter

import pytest

from bootreport import DataError

from .test_columns import table
from .test_laboratory import written

ROWS = 24
TITLES = [
    *("scrap", "note", "status", "type", "part", "batch", "comment", "code", "hit", "level"),
    *("Result", "value", "depth", "limit", "method", "parameter", "sample", "matrix", "event"),
    *("DISSOLVED O2", "D_other", "weight", "replicate", "Total", "test", "outcome", "price"),
]
LABELS = [
    ["<1", "3", "4", "5"],
    ["blank", "gear", "shaft"],
    ["N", "FD", "FB"],
    ["M", "F", "U"],
    ["ND", "SD", "MN"],
    ["Detected", "Not detected"],
    ["Lead", "Zinc"],
    ["Total", "Mean", "Other"],
    ["5.0 mg/L", "5.3 mg/L"],
    ["0", "1"],
    ["yes", "no", ""],
    ["-999", "2", "20"],
    ["A", "B", "C", "R"],
    [""],
]


def unused(rng):
    cells = rng.choice([*LABELS, [f"{rng.uniform(0, 30):.1f}" for _ in range(ROWS)]])
    return rng.choice(TITLES), [rng.choice(cells) for _ in range(ROWS)]


def used(rng):
    """Give the columns that matter, and the results that they stand for."""
    results = [rng.choice(["<2.0", f"{rng.uniform(3, 40):.1f}", "7.5"]) for _ in range(ROWS)]
    bare = [cell.lstrip("<") for cell in results]
    sites = ("site", ["blank", "gear", "shaft"])
    return rng.choice(
        [
            ([("x", bare), sites], bare),
            ([("x", results)], results),
            ([("x", bare), ("D_x", ["0" if "<" in cell else "1" for cell in results])], results),
            ([("x", bare), ("Q", ["U" if "<" in cell else "" for cell in results])], results),
        ]
    )


def test_adding_dropping_renaming_and_shuffling_them(load):
    rng, outcomes = random.Random(23), Counter()
    for _ in range(80):
        (columns, known), others = used(rng), [unused(rng) for _ in range(2)]
        for _ in range(5):
            others = [(rng.choice(TITLES), cells) for _, cells in rng.sample(others, 1)]
            others.append(unused(rng))
            content = table(*rng.sample(columns + others, len(columns) + 2))
            try:
                assert written(load(content, column="x")) == " ".join(known), content
                outcomes["read"] += 1
            except DataError as error:
                assert "skip_unusable" not in str(error) and " = " in str(error), content
                outcomes["stopped"] += 1
    assert outcomes["read"] > 150 and outcomes["stopped"] > 0


def test_a_sign_in_another_column_makes_no_laboratory(values):
    content = "part,cycle,scrap\nblank,40.5,<1\ngear,11.5,3\nshaft,10,4\n"
    assert values(content, column="cycle") == [40.5, 11.5, 10]


@pytest.mark.parametrize("name", ["TEQ ND=DL", "TEQ (ND=0)", "Below ground", "LT50", "Cu detect"])
def test_a_flag_is_read_apart_from_the_name_of_its_value(load, name):
    assert written(load(f"{name},D_{name}\n12,1\n2,0\n", column=name)) == "12.0 <2.0"
