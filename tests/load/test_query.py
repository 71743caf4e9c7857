import pandas as pd
import pytest

from bootreport import report
from bootreport.load import read_source
from bootreport.manifest import Dataset

TICKETS = """Tickets of March

id;opened;closed;cost;grade
007;13.03.2031 09:00;13.03.2031 10:30;1,5;<1
008;14.03.2031 09:00;15.03.2031 09:00;NA;2,5
009;15.03.2031 09:00;15.03.2031 09:15;-999;3
"""


def test_a_query_sees_numbers_dates_and_labels_as_they_are_read(load, values):
    query = "select id, closed - opened as wait from data"
    groups = load(TICKETS, query=query, column="wait", unit="hours", by=["id"]).groups
    found = [(*group.key, *group.sample.values) for group in groups]
    assert found == [("007", 1.5), ("008", 24), ("009", 0.25)]
    assert values(TICKETS, query="select 2 * cost as x from data", missing=[-999]) == [3]
    (group,) = load(TICKETS, query="select grade from data where day(opened) < 15").groups
    assert (group.sample.values.tolist(), group.sample.detected.tolist()) == ([1, 2.5], [0, 1])


def test_a_column_that_keeps_its_name_keeps_its_unit(values):
    content = "site,lead\n,mg/L\na,0.5\nb,2\n"
    assert values(content, query="select lead from data where site = 'a'", unit="ug/L") == [500]


def test_a_label_that_is_written_once_holds_for_its_rows_in_a_query(values):
    content = "site,x\na,1\n,2\n,4\nb,8\n,16\n,32\n"
    assert values(content, query="select x from data where site = 'b'") == [8, 16, 32]


def test_the_files_other_rows_stay_in_the_account(load, refusal):
    content = "site,x\na,1\nb,2\nc,4\nTotal,7\n"
    rows = load(content, query="from data").source.rows
    assert (rows.read, rows.used) == (4, 3)
    assert "row 3 of data.csv" in refusal("site,x\na,1\nb,2,3\nc,4\nd,5\n", query="from data")


def test_a_faulty_query_is_shown_the_table(refusal):
    assert '"cost" (number), "grade" (text)' in refusal(TICKETS, query="select cots from data")


def test_a_query_opens_no_other_file(refusal, tmp_path):
    (other := tmp_path / "other.csv").write_text("x\n1\n")
    for query in (f"from '{other}'", f"select $$'$$; copy data to '{other}'; select $$'$$"):
        assert "only read" in refusal(TICKETS, query=query)
    assert other.read_text() == "x\n1\n"


@pytest.mark.parametrize(("zone", "hour"), [(None, 23), ("Asia/Tokyo", 8)])
def test_a_query_has_the_zone_of_the_manifest(values, zone, hour):
    query = "select hour(timestamptz '2031-01-01 23:00:00Z') as x"
    assert values(TICKETS, query=query, timezone=zone) == [hour]


def test_hours_are_counted_across_a_change_of_the_clocks():
    nights = pd.date_range("2031-03-29", periods=3, tz="Europe/Paris")
    frame = pd.DataFrame({"opened": nights[:2], "closed": nights[1:]})
    query = "select (epoch(closed) - epoch(opened)) / 3600 as hours from data"
    assert report(frame, query=query).results[0].estimate == 23.5


@pytest.mark.parametrize(("day", "is_rebuilt"), [("'2031-01-01'", False), ("current_date", True)])
def test_a_query_that_asks_the_clock_is_run_every_time(tmp_path, day, is_rebuilt):
    (path := tmp_path / "a.csv").write_text(TICKETS)
    dataset = Dataset(id="a", file=path, query=f"from data where opened > {day}")
    assert (read_source(dataset).fingerprint != read_source(dataset).fingerprint) == is_rebuilt
