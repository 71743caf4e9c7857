import decimal
import gzip
import io
import json
import zipfile

import pandas as pd
import pyreadstat
import pytest

import bootreport
from bootreport.batch import OutputError
from bootreport.manifest import read_manifest

RECORDS = [{"site": "a", "data": {"x": 1.5}}, {"site": "b", "data": {"x": 2}}]
FRAME = pd.json_normalize(RECORDS)
LINES = "".join(json.dumps(record) + "\r\n" for record in RECORDS)


def zipped(**files):
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return saved.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        LINES,
        LINES.encode("utf-16"),
        gzip.compress(LINES.encode("utf-8-sig")),
        json.dumps(RECORDS, indent=2),
        json.dumps({"count": 2, "tags": ["x"], "page": {"results": RECORDS}}),
        json.dumps({"units": {"x": "m"}, "hourly": FRAME.to_dict("list")}),
        json.dumps([["site", "data.x"], ["a", "1.5"], ["b", "2"]]),
        FRAME.to_json(),
        FRAME.to_json(orient="split"),
        zipped(**{"log.json": LINES, "README.txt": "", "__MACOSX/._log.json": ""}),
        zipped(**{"out/": "", "out/a.csv": FRAME.to_csv(index=False), "fields.txt": ""}),
    ],
    ids=range(11),
)
def test_json_and_archives(values, content):
    assert values(content, column="data.x") == [1.5, 2]


def test_a_list_of_numbers_is_a_table_but_uneven_lists_are_not(values, refusal):
    assert values("[1.5, 2, null]") == [1.5, 2]
    assert "list of records" in refusal("[[1, 2], [3]]")
    assert "for text files" in refusal(LINES, header=1)


def test_json_keeps_non_detects_and_long_ids(load):
    content = '[{"id": 90071992547409921, "x": "<0.5"}, {"x": 1.234}, {"x": NaN}]'
    first, second = load(content, column="x", by=["id"]).groups
    assert (first.key, first.sample.detected.tolist()) == (("90071992547409921",), [False])
    assert second.sample.values.tolist() == [1.234]


def test_what_is_not_one_table_is_refused(refusal, values, xlsx):
    content = FRAME.to_json(orient="table")
    assert "several tables" in refusal(content)
    assert values(content, column="data.x") == [1.5, 2]
    assert values(content, sheet="data", ignore_columns=["index"]) == [1.5, 2]
    assert "line 2" in refusal(LINES[:-5])
    assert '"a.csv", "b.csv"' in refusal(zipped(**{"a.csv": "x\n1\n", "b.csv": "x\n2\n"}))
    assert values(zipped(**{"a.xlsx": xlsx(Data=[["x"], [3]])})) == [3]


@pytest.mark.parametrize("kind", ["dta", "sav"])
def test_value_labels_stand_for_their_codes(tmp_path, load, values, refusal, kind):
    frame = pd.DataFrame({"arm": [0, 1, 1], "age": [31, 99, 40]})
    labels = {"arm": {0: "new", 1: "old"}, "age": {99: "Refused"}}
    getattr(pyreadstat, f"write_{kind}")(frame, tmp_path / "a", variable_value_labels=labels)
    content = (tmp_path / "a").read_bytes()
    assert '"Refused"' in refusal(content, column="age")
    assert 'column = "arm.code"' in refusal(content, column="arm")
    groups = load(content, column="age", by=["arm"], missing=["Refused"]).groups
    assert [(*group.key, *group.sample.values) for group in groups] == [("new", 31), ("old", 40)]
    assert values(content, column="arm.code") == [0, 1, 1]
    assert "cannot be read" in refusal(content[:200])


def test_single_precision_in_stata_and_a_transport_file_of_sas(tmp_path, values):
    frame = pd.DataFrame({"x": [0.1, None, 2.5]})
    frame.astype("float32").to_stata(tmp_path / "a", write_index=False)
    pyreadstat.write_xport(frame, tmp_path / "b")
    assert [values((tmp_path / name).read_bytes()) for name in "ab"] == [[0.1, 2.5]] * 2


@pytest.mark.parametrize("kind", [decimal.Decimal, float])
def test_long_ids_keep_their_digits(load, kind):
    ids = [1234567890123451, 1234567890123452]
    content = pd.DataFrame({"id": map(kind, ids), "x": [1.5, 2.5]}).to_parquet()
    assert [int(group.key[0]) for group in load(content, column="x", by=["id"]).groups] == ids


@pytest.mark.parametrize("frequency", ["D", "W", "M", "Q", "Q-MAR"])
def test_a_period_in_parquet_is_its_first_day(load, frequency):
    periods = pd.period_range("2031-01-06", periods=3, freq=frequency)
    content = pd.DataFrame({"t": periods, "x": [1.5, 2.5, 4]}).to_parquet()
    (group,) = load(content, column="x", time="t").groups
    assert group.sample.times.tolist() == periods.start_time.to_pydatetime().tolist()


def test_a_report_is_not_saved_over_its_input(tmp_path):
    (path := tmp_path / "log.json").write_text(LINES)
    (link := tmp_path / "link.json").symlink_to(path)
    before = path.read_bytes()
    report = bootreport.report(path, column="data.x")
    for target in (path, link):
        with pytest.raises(OutputError, match="input"):
            report.save(target)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    "lines",
    [
        'file = "postgresql://lab:hunter@localhost/lab"',
        'file = "https://localhost/a.csv?token=hunter"',
        'file = "lab:hunter@localhost/lab"',
        'file = "Server=localhost;PWD=hunter"',
        'file = "a.csv"\n[report]\nlogo = "https://me:hunter@localhost/a.png"',
        'database = "lab:hunter@localhost/lab',
        'file = "a.csv"\npassword = hunter',
    ],
)
def test_a_faulty_manifest_shows_no_password(tmp_path, lines):
    (tmp_path / "manifest.toml").write_text(f'[[dataset]]\nid = "a"\n{lines}\n')
    with pytest.raises(bootreport.ManifestError) as caught:
        read_manifest(tmp_path / "manifest.toml")
    assert "hunter" not in str(caught.value)
