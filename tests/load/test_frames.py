import numpy as np
import pandas as pd
import pytest

from bootreport import DataError
from bootreport.load import load_dataset, read_source
from bootreport.manifest import Dataset


def load_frame(frame, **keys):
    dataset = Dataset(id="test", column="x", **keys)
    return load_dataset(dataset, read_source(dataset, frame))


@pytest.mark.parametrize(
    "column",
    [
        [1.234, np.nan, 3],
        pd.array([1.234, None, 3], "Float64"),
        np.array([1.234, np.nan, 3], np.float32),
        [1.234, None, "3"],
        pd.Categorical(["1.234", None, "3"]),
    ],
)
def test_a_column_of_any_type_gives_its_numbers(column):
    loaded = load_frame(pd.DataFrame({"x": column, "extra": [[1], {}, object()]}))
    assert loaded.groups[0].sample.values.tolist() == [1.234, 3]
    assert loaded.source.rows.excluded[0].rows == (2,)


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (pd.period_range("2031-01", periods=2, freq="M"), ["2031-01", "2031-02"]),
        (pd.date_range("2031-01-01", periods=2, tz="Asia/Tokyo"), ["2031-01-01", "2031-01-02"]),
        (pd.cut([1, 7], [0, 5, 10]), ["(0, 5]", "(5, 10]"]),
        (pd.array([2**60 + 1, None], "Int64"), [str(2**60 + 1), "(blank)"]),
    ],
)
def test_a_named_index_is_a_column_of_labels(labels, expected):
    frame = pd.DataFrame({"x": [1.5, 2.5]}, pd.Index(labels, name="key"))
    assert [group.labels["key"] for group in load_frame(frame, by=["key"]).groups] == expected


def test_a_stored_number_is_never_thousands_beside_a_decimal_comma():
    with pytest.raises(DataError, match="unlike the others"):
        load_frame(pd.DataFrame({"x": [1.234, "2,5", "<0,5"]}))


def test_the_hash_follows_the_content():
    frame = pd.DataFrame({"site": list("abc"), "x": [1.5, 2.5, 4.0]})
    hashes = [load_frame(each).source.sha256 for each in (frame, frame.copy(), frame[:2])]
    assert hashes[0] == hashes[1] != hashes[2]


def test_an_empty_frame_is_refused():
    with pytest.raises(DataError, match="no columns"):
        load_frame(pd.DataFrame())
