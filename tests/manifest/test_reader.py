"""Manifests as people type and save them."""

import os
import sys

import numpy as np
import pandas as pd
import pytest

from bootreport import ManifestError
from bootreport.manifest import read_keys, read_manifest

ENTRY = '[[dataset]]\nid = "a"\nfile = "a.csv"\n'


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "manifest.toml").write_bytes(text.encode(encoding))
        return read_manifest(tmp_path / "manifest.toml").datasets

    return read


@pytest.fixture
def refusal(read):
    def refusal(text):
        with pytest.raises(ManifestError, match=r"manifest\.toml") as caught:
            read(text)
        return str(caught.value)

    return refusal


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_notepad_may_have_saved_it(read, encoding):
    (dataset,) = read(f'{ENTRY}unit = "µg/L"\n'.replace("\n", "\r\n"), encoding)
    assert dataset.unit == "µg/L"


def test_paths_start_at_the_manifest_and_may_have_backslashes(read, tmp_path):
    (dataset,) = read(ENTRY.replace("a.csv", r"data\new\soil.csv"))
    assert dataset.file == tmp_path / "data/new/soil.csv"


def test_a_dataset_overrides_the_defaults(read):
    first, second = read(
        f"[defaults]\nlevel = 0.9\n{ENTRY}level = 0.8\n" + ENTRY.replace('"a"', '"b"')
    )
    assert (first.level, second.level) == (0.8, 0.9)


def test_one_item_needs_no_list_and_a_label_may_hold_a_point(read):
    (dataset,) = read(f'{ENTRY}statistics = "p99.5"\nby = "site"\nthreshold = {{PM2.5 = 35}}')
    assert (dataset.statistics, dataset.by) == (("p99.5",), ("site",))
    assert dataset.threshold == {"PM2.5": 35}


def test_a_pattern_gives_a_dataset_for_each_file(read, refusal, tmp_path):
    entry = '[[dataset]]\nid = "site"\nfile = "sites/*.csv"\n'
    assert "matches no file" in refusal(entry)
    (tmp_path / "sites").mkdir()
    for name in ("south.csv", "north.csv", "notes.txt"):
        (tmp_path / "sites" / name).touch()
    assert [dataset.id for dataset in read(entry)] == ["site-north", "site-south"]


def test_two_files_that_would_share_an_id_are_named(refusal, tmp_path):
    (tmp_path / "a b.csv").touch()
    (tmp_path / "a-b.csv").touch()
    message = refusal('[[dataset]]\nfile = "*.csv"\n')
    assert "a b.csv" in message and "a-b.csv" in message


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_latin_1_file_name_gives_an_id_and_a_title(read, tmp_path):
    (tmp_path / os.fsdecode(b"K\xf6ln.csv")).touch()
    (dataset,) = read('[[dataset]]\nfile = "*.csv"\ntitle = "Lead"\n')
    assert (dataset.id, dataset.title) == ("Köln", "Lead: Köln")


@pytest.mark.parametrize(
    "line", ['database = ["{}"]', 'database = "{}', 'databse = "{}"', 'file = ["{}"]']
)
def test_no_fault_shows_a_password(refusal, line):
    entry = '[[dataset]]\nid = "a"\nquery = "select 1"\n'
    assert "hunter" not in refusal(entry + line.format("postgresql://lab:hunter@db/lab") + "\n")


@pytest.mark.parametrize("name", ["../a", "a/b", "/a", "..", "", "Index", "RUN", "results", "nul"])
def test_an_id_stays_in_the_folder_and_off_the_batch_files(refusal, name):
    assert "id =" in refusal(ENTRY.replace('"a"', f'"{name}"'))


def test_ids_collide_in_any_letter_case(refusal):
    assert "same files" in refusal(ENTRY + ENTRY.replace('"a"', '"A"'))


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ('colum = "x"', '"column"'),
        ("confidence = 0.9", '"confidence" is not a key'),
        ('author = "Laboratory"', "[report]"),
        ("level = 95", "write 0.95"),
        ("level = 0,95", "decimal point"),
        ("column = lead", "quotes"),
        ("column = “lead”", "straight quotes"),
        ('statistics = ["meen"]', '"mean"'),
        ("level = 0.999\nresamples = 999", "at least 3999"),
        ("resamples = 1_000_000_000", "10,000,000"),
        ('statistics = ["correlation"]', "paired_with"),
        ('paired_with = "y"', "one column"),
        ('block = 5\ncluster = "plot"', "cannot go with"),
        ('compare = "arm"', "baseline"),
        ('contrast = "ratio"', "compare"),
        ('statistics = ["median"]\nmethods = ["land"]', "applies"),
        ("threshold = {Lead = 2}", "`by`"),
        ("last = 4", "period"),
        ("last = 0", '"30 days"'),
        ("max_age = 0", '"30 days"'),
        ("block = true", '"auto"'),
        ("details = -1", 'or "all"'),
        ("limit = 0", "above zero"),
        ("trim = 0.5", "less than 0.5"),
        ('methods = "bca"\nrecommend = "basic"', "add it to methods"),
        ('since = "31/03/2026"', "2026-03-31"),
        ("since = 2026-04-01\nuntil = 2026-03-31", "later"),
        ('time_format = "dd/mm/yyyy"', "%d/%m/%Y"),
        ('sheet = "*"', "combine = true"),
        ('database = "sqlite:///a.db"\nquery = "select 1"', "two sources"),
        ('threshold = "5 mg/L"', "number"),
    ],
)
def test_a_fault_is_named_with_its_remedy(refusal, keys, words):
    assert words in refusal(f"{ENTRY}{keys}\n")


def test_all_problems_come_at_once(refusal):
    message = refusal(f'[report]\npaper = "A3"\n{ENTRY}levle = 0.9\nside = "up"\n')
    assert "3 problems" in message and 'dataset "a"' in message


def test_keys_from_python_are_read_as_a_manifest_is(tmp_path):
    keys = {"id": "a", "by": pd.Index(["site"]), "level": np.float64(0.9), "author": "Laboratory"}
    dataset, report = read_keys(keys | {"since": pd.Timestamp("2031-03-02")}, tmp_path)
    assert (dataset.by, dataset.level, str(dataset.since)) == (("site",), 0.9, "2031-03-02")
    assert report.author == "Laboratory"
    with pytest.raises(ManifestError, match='Did you mean "level"'):
        read_keys({"id": "a", "levle": 0.9}, tmp_path)


@pytest.mark.parametrize(
    "key", ["threshold = @", "threshold = {mean = @}", "success = {above = @}"]
)
def test_a_whole_number_too_large_for_a_float_is_refused(refusal, key):
    assert "number" in refusal(ENTRY + key.replace("@", "9" * 400))


@pytest.mark.parametrize(
    "text",
    [ENTRY.replace("a.csv", r"a\u0000/*.csv"), ENTRY + r'threshold = "a\u0000.csv"'],
)
def test_a_path_that_no_system_takes_is_refused(refusal, text):
    assert "NUL" in refusal(text)


@pytest.mark.parametrize("name", [r"limits\new.csv", r"limits\soil.csv", "~levels.csv"])
def test_a_file_of_thresholds_is_a_path_like_the_others(read, tmp_path, name):
    (dataset,) = read(f'{ENTRY}threshold = "{name}"')
    assert dataset.threshold == tmp_path / name.replace("\\", "/")


def test_a_pattern_passes_over_no_broken_link_and_no_closed_folder(read, tmp_path, monkeypatch):
    for site in ("s1", "s2", "s3"):
        (tmp_path / site).mkdir()
    (tmp_path / "s1/a.csv").touch()
    (tmp_path / "s2/a.csv").symlink_to("unmounted")
    monkeypatch.setattr(os, "access", lambda path, mode: path.name != "s3")  # root may open any
    datasets = read(ENTRY.replace("a.csv", "s*/*.csv"))
    assert [dataset.file.parent.name for dataset in datasets] == ["s1", "s2", "s3"]


def test_measures_are_named_once_for_all_groups(read):
    (dataset,) = read(f'{ENTRY}column = ["x", "y"]')
    assert list(dataset.measures) == ["x", "y"]
    assert dataset.for_group({"measure": "y"}).measures is dataset.measures


def test_a_fault_from_python_is_said_once(tmp_path):
    with pytest.raises(ManifestError) as caught:
        read_keys({"id": "a", "column": ["x", "y"], "contrast": "ratio"}, tmp_path)
    assert str(caught.value).count("contrast needs groups") == 1
