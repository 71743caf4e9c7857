import gzip
import pickle
import subprocess
import sys

import pytest

from bootreport import DataError
from bootreport.load import read_file
from bootreport.load.groups import partition
from bootreport.load.readers import archives, files, formatting, text


def test_a_file_travels_with_its_hash(tmp_path):
    (tmp_path / "a.csv").write_bytes(b"abc")
    data_file = pickle.loads(pickle.dumps(read_file(tmp_path / "a.csv")))
    assert (data_file.name, data_file.bytes) == ("a.csv", b"abc")
    assert data_file.sha256.startswith("ba7816bf8f01cfea")  # FIPS 180-2, example 1


def test_an_absent_file_gets_the_nearest_name(tmp_path):
    (tmp_path / "soil.csv").touch()
    with pytest.raises(DataError, match=r'Did you mean "soil\.csv"'):
        read_file(tmp_path / "Soil.cvs")
    with pytest.raises(DataError, match="is a folder"):
        read_file(tmp_path)


def test_limits(monkeypatch, tmp_path, refusal, xlsx):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 10)
    monkeypatch.setattr(archives, "MAX_FILE_BYTES", 1000)
    monkeypatch.setattr(formatting, "MAX_WORKBOOK_BYTES", 1000)
    monkeypatch.setattr(text, "MAX_ROWS", 5)
    monkeypatch.setattr(partition, "MAX_GROUPS", 2)
    (tmp_path / "a.csv").write_text("x\n" + "1\n" * 9)
    with pytest.raises(DataError, match="limit"):
        read_file(tmp_path / "a.csv")
    assert "Unpacked" in refusal(gzip.compress(b"1\n" * 1000))
    assert "Unpacked" in refusal(gzip.compress(b"1\n" * 1000) + gzip.compress(b"1\n"))
    assert "Unpacked" in refusal(xlsx(Data=[["x"], [1]]))
    assert "9 rows, and the limit is 5" in refusal("x\n" + "1\n" * 9)
    assert "3 groups, and the limit is 2" in refusal("g,x\na,1\nb,2\nc,3\n", by=["g"])


def test_a_shared_file_is_parsed_once_and_left_unchanged(monkeypatch, values):
    parsed = []
    read_rows = text.read_rows
    monkeypatch.setattr(text, "read_rows", lambda *given: parsed.append(1) or read_rows(*given))
    content = "a,b,u\n1,2,g\n3,4,kg\n"
    assert values(content, column="a", unit_column="u", unit="g") == [1, 3000]
    assert values("other\n5\n") == [5]
    assert values(content, column="b", ignore_columns=["u"]) == [2, 4]
    assert values(content, column="a", ignore_columns=["u"]) == [1, 3]
    assert len(parsed) == 2


def test_a_large_file(load):
    body = "".join(f"s{row % 3};{row},5\n" for row in range(200_000))
    loaded = load(f"Title\nsite;x\n{body}s0;<0,5\ns1;\nSource: generated\n", by=["site"])
    first = loaded.groups[0].sample
    assert first.values.tolist() == [row + 0.5 for row in range(0, 200_000, 3)] + [0.5]
    assert (first.rows[-1], first.detected.sum()) == (200_003, len(first.values) - 1)
    assert sorted(left.rows for left in loaded.source.rows.excluded) == [(200_004,), (200_005,)]


def test_hashing_a_file_needs_no_pandas(tmp_path):
    (tmp_path / "a.csv").write_text("x,u\n1,ug/L\n2,UG/L\n")
    script = """
import sys
from bootreport import load, manifest
load.read_source(manifest.Dataset(id="a", file="a.csv"))
assert "pandas" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


@pytest.mark.parametrize("kind", ["date32", "timestamp[us]"])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_databases_infinite_date_is_no_date(values, refusal, kind, sign):
    import pyarrow as pa
    from pyarrow.parquet import write_table

    infinity = sign * (2 ** (31 if kind == "date32" else 63) - 1)
    ends = pa.array([0, infinity, infinity], pa.type_for_alias(kind))
    write_table(pa.table({"dose": [1.5, 2, 4], "end": ends}), file := pa.BufferOutputStream())
    content = bytes(file.getvalue())
    assert values(content, column="dose") == [1.5, 2, 4]
    assert "Not a date" in refusal(content, column="dose", time="end")
