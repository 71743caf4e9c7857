import datetime

import numpy as np
import pandas as pd
import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from bootreport import DataError, ManifestError, report


@pytest.fixture
def times(load):
    def times(cells, **keys):
        content = "t,x\n" + "".join(f'"{cell}",{at}.5\n' for at, cell in enumerate(cells))
        return load(content, column="x", time="t", **keys).groups[0].sample.times.tolist()

    return times


def instants(*texts):
    return np.array(texts, "datetime64[us]").tolist()


@pytest.mark.parametrize(
    ("cells", "pattern", "expected"),
    [
        (["Dec-22", "Jan-23"], None, ["2022-12", "2023-01"]),
        (["2004-05", "2005-06", "2012-13"], None, ["2004", "2005", "2012"]),
        (["1999/2000", "2000/2001"], None, ["1999", "2000"]),
        (["2004-05", "2004-06"], None, ["2004-05", "2004-06"]),
        (["14/03/23", "15/03/23", "30/03/23"], None, ["2023-03-14", "2023-03-15", "2023-03-30"]),
        (["99/12/30", "00/01/02"], None, ["1999-12-30", "2000-01-02"]),
        (["2020-W53", "2021-W01"], "%G-W%V", ["2020-12-28", "2021-01-04"]),
        (["2020-W53", "2021-W01"], "%Y-W%V", ["2020-12-28", "2021-01-04"]),
        (["2023-01", "2023-02"], "%Y-%U", ["2023-01-01", "2023-01-08"]),
        (["2023.09", "2023.1"], "%Y.%m", ["2023-09", "2023-10"]),
    ],
)
def test_dates_are_exact(times, cells, pattern, expected):
    assert times(cells, time_format=pattern) == instants(*expected)


@pytest.mark.parametrize(
    ("cells", "pattern", "expected"),
    [
        (["202212", "202301"], "%Y%m", ["2022-12", "2023-01"]),
        (["2022.09", "2022.1"], "%Y.%m", ["2022-09", "2022-10"]),
        (["202252", "202301"], "%G%V", ["2022-12-26", "2023-01-02"]),
        (["2022365", "2023001"], "%Y%j", ["2022-12-31", "2023-01-01"]),
        (["991231", "000101"], "%y%m%d", ["1999-12-31", "2000-01-01"]),
        (["31122022", "1012023"], "%d%m%Y", ["2022-12-31", "2023-01-01"]),
        (["1112023", "13112023"], "%d%m%Y", ["2023-11-01", "2023-11-13"]),
        (["202212312330", "202301010000"], "%Y%m%d%H%M", ["2022-12-31T23:30", "2023-01-01"]),
        (["26/03/02", "26/03/13"], "%y/%m/%d", ["2026-03-02", "2026-03-13"]),
        (["24/11/01", "24/12/01", "25/01/01"], "%y/%m/%d", ["2024-11", "2024-12", "2025-01"]),
        (["Mar-01", "Mar-02"], "%b-%y", ["2001-03", "2002-03"]),
    ],
)
def test_an_unclear_date_is_refused_with_the_line_that_settles_it(times, cells, pattern, expected):
    with pytest.raises(DataError, match=f'time_format = "{pattern}"'):
        times(cells)
    assert times(cells, time_format=pattern) == instants(*expected)


def test_times_that_are_numbers(times):
    assert times(["750", "1,000", "1,250"]) == [750, 1000, 1250]
    assert times(["0,5", "1,250"]) == [0.5, 1.25]
    assert times(["202212", "202301"], time_format="number") == [202212, 202301]


def test_what_no_format_can_settle(times):
    with pytest.raises(DataError, match="century"):
        times(["13/12/68", "13/01/69"], time_format="%d/%m/%y")
    swapped = ["2031-10-03", "2031-11-03", "2031-12-03", "13/03/2031", "14/03/2031", "15/03/2031"]
    with pytest.raises(DataError, match="exchanged"):
        times(swapped)


@pytest.mark.parametrize(
    ("cell", "pattern"),
    [
        ("2031-07-01T03:30:00Z", None),
        ("2031-07-01 09:00+05:30", None),
        ("30 June 2031 11:30 PM EDT", None),
        ("2031-06-30 22:30 EST", None),
        ("2031-06-30 23:30", None),
        ("01/07/2031 05:30 +0200", "%d/%m/%Y %H:%M %z"),
        ("Tue Jul 01 03:30:00 +0000 2031", "%a %b %d %H:%M:%S %z %Y"),
        (int(datetime.datetime(2031, 7, 1, 3, 30, tzinfo=datetime.UTC).timestamp()), "unix"),
    ],
)
def test_a_time_with_a_zone_is_moved(times, cell, pattern):
    found = times([cell], time_format=pattern, timezone="America/New_York")
    assert found == instants("2031-06-30T23:30")


def test_a_typed_time_is_moved_and_an_unclear_zone_refused(load, times):
    frame = pd.DataFrame({"t": pd.to_datetime(["2031-01-01 08:00+09:00"]), "x": [1.5]})
    for zone, expected in ((None, "2031-01-01T08"), ("Europe/London", "2030-12-31T23")):
        (group,) = load(frame.to_parquet(), column="x", timezone=zone).groups
        assert group.sample.times.tolist() == instants(expected)
    with pytest.raises(DataError, match="offset"):
        times(["2031-01-01 08:00 IST"], timezone="Europe/Paris")
    with pytest.raises(ManifestError, match="Europe/Paris"):
        report(frame, timezone="Paris")


@pytest.mark.parametrize("cell", [datetime.date(2031, 3, 2), 46447])
def test_a_workbook_that_counts_from_1904(load, xlsx, cell):
    book = xlsx(
        lambda book: setattr(book, "epoch", CALENDAR_MAC_1904), Data=[["date", "x"], [cell, 1]]
    )
    assert datetime.date(1904, 1, 1) + datetime.timedelta(46447) == datetime.date(2031, 3, 2)
    assert load(book, column="x").groups[0].sample.times.tolist() == instants("2031-03-02")
