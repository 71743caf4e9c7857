import datetime

import numpy as np
import pytest

from bootreport import DataError
from bootreport.load import DataFile, load_dataset
from bootreport.manifest import Dataset

INSTANTS = [datetime.datetime(2031, 3, 2, 0, 5), datetime.datetime(2031, 3, 14, 15, 30)]


def loaded(cells, title="when", **keys):
    content = f"x\t{title}\n" + "".join(f"{at}.5\t{cell}\n" for at, cell in enumerate(cells))
    dataset = Dataset(id="test", column="x", **keys)
    return load_dataset(dataset, DataFile.of("data.tsv", content.encode()))


def times_of(cells, **keys):
    return loaded(cells, **keys).groups[0].sample.times


def span_of(cells, **keys):
    return loaded(cells, **keys).source.span


def days(first, last, step=1):
    return np.arange(np.datetime64(first), np.datetime64(last) + 1, step)


@pytest.mark.parametrize("named", [{}, {"time": "when"}])
@pytest.mark.parametrize(
    "spelling",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%m/%d/%y", "%d-%m-%Y"),
        *("%d-%b-%y", "%d%b%Y", "%d %B %Y", "%B %d, %Y", "%A, %d %B %Y", "%Y-%m-%d %H:%M"),
        *("%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%dT%H:%M:%S.%f-05:00", "%Y-%m-%d %H:%M:%S UTC"),
        *("%m/%d/%Y %I:%M:%S %p", "%d.%m.%Y %H:%M", "%Y-%m-%d %I:%M %p", "%b %d, %Y %I:%M%p EST"),
    ],
)
def test_dates_as_people_save_them(spelling, named):
    expected = [time if "%M" in spelling else time.replace(hour=0, minute=0) for time in INSTANTS]
    assert times_of([time.strftime(spelling) for time in INSTANTS], **named).tolist() == expected


@pytest.mark.parametrize(
    ("cells", "keys", "expected"),
    [
        (["20310302", "20310314"], {}, ["2031-03-02", "2031-03-14"]),
        (["2031-03", "Apr 2031", "05/2031"], {}, ["2031-03-01", "2031-04-01", "2031-05-01"]),
        (["2031-Q2", "Q3 2031", "2031-W09"], {}, ["2031-04-01", "2031-07-01", "2031-02-24"]),
        (
            ["2nd Sept 2031", "14.09.2031", "9/15/2031"],
            {},
            ["2031-09-02", "2031-09-14", "2031-09-15"],
        ),
        (["2031-03-02 24:00", "2031-03-04"], {}, ["2031-03-03", "2031-03-04"]),
        (["01/02/2031", "2031-02-03"], {"time_format": "%d/%m/%Y"}, ["2031-02-01", "2031-02-03"]),
        (["36526", "36526,5"], {"time_format": "excel"}, ["2000-01-01", "2000-01-01T12"]),
        (["946684800", "0"], {"time_format": "unix"}, ["2000-01-01", "1970-01-01"]),
        (["946684800000", "0"], {"time_format": "unix_ms"}, ["2000-01-01", "1970-01-01"]),
        (["2030", "2031"], {"time_format": "%Y"}, ["2030-01-01", "2031-01-01"]),
    ],
)
def test_other_spellings(cells, keys, expected):
    times = times_of(cells, time="when", **keys)
    assert times.tolist() == np.array(expected, "datetime64[us]").tolist()


def test_numbers_and_times_of_day_are_numbers():
    assert times_of(["2", "4.5", "-1"], time="when").tolist() == [2, 4.5, -1]
    assert times_of(["9:30", "1:15 pm"], time="when").tolist() == [9.5, 13.25]


@pytest.mark.parametrize(
    ("cells", "keys", "words"),
    [
        (["01/01/2031", "01/02/2031"], {}, ["row 3", '"%d/%m/%Y"', '"%m/%d/%Y"']),
        (["24-03-15", "24-03-16"], {}, ['"%y-%m-%d"']),
        (["13/01/2031", "01/14/2031"], {}, ["two orders", "row 2", "row 3"]),
        (["1", "2"], {"period": "week"}, ["holds numbers"]),
        (["2031-01-01", "2031-01-02"], {"since": "2032-01-01"}, ["2031-01-02", "no row"]),
        (["1031-01-01", "2031-01-02"], {"period": "day"}, ["mistyped year"]),
    ],
)
def test_what_cannot_be_settled_is_refused(cells, keys, words):
    with pytest.raises(DataError) as caught:
        times_of(cells, time="when", **keys)
    assert all(word in str(caught.value) for word in words), caught.value


def test_dates_that_lost_their_format_in_excel_are_dates():
    assert span_of(["36526", "36557"], title="SampleDate").last == "2000-02-01"
    assert times_of(["36526", "36557"], title="candidate") is None


def test_an_impossible_date_is_told_from_a_missing_one():
    cells = ["2031-02-28", "2031-02-29", "NA", "now", "2031-03-01"]
    excluded = loaded(cells, time="when", skip_unusable=True).source.rows.excluded
    assert {each.reason: each.rows for each in excluded} == {
        'no time in "when"': (4,),
        'not a date in "when"': (3, 5),
    }


def test_a_skipped_row_without_a_period_is_not_used_in_its_part_of_a_split(load):
    text = "site,date,x\nA,2031-01-05,1\nA,2031-01-20,2\nA,soon,3\nB,2031-02-07,5\n"
    keys = {"by": ["site"], "split": "site", "time": "date", "period": "month"}
    part = load(text, column="x", skip_unusable=True, **keys).by_label["A"]
    assert (part.rows.read, part.rows.used, part.span.last) == (3, 2, "2031-01-20")
    assert [(left.reason, left.count) for left in part.rows.excluded] == [
        ('not a date in "date"', 1)
    ]


def test_an_impossible_date_withholds_the_group_that_has_it(load):
    content = "site,day,x\nA,2031-01-01,1\nA,2031-01-02,2\nB,2031-02-30,90\nB,2031-01-04,4\n"
    groups = load(content, column="x", by=["site"], time="day").groups
    assert [(*group.key, bool(group.withheld)) for group in groups] == [("A", False), ("B", True)]


@pytest.mark.parametrize(
    "cells",
    [["01/01/2031", "01/02/2031"], ["2031-02-28", "2031-02-29"], ["1", "2"], ["May", "June"]],
)
def test_unasked_what_cannot_be_read_is_only_a_label(cells):
    assert times_of(cells) is None


@pytest.mark.parametrize(
    ("period", "labels"),
    [
        ("day", ["2030-12-29", "2030-12-30", "2030-12-31", "2031-01-01"]),
        ("week", ["2030-W52", "2031-W01"]),
        ("month", ["2030-12", "2031-01"]),
        ("quarter", ["2030-Q4", "2031-Q1"]),
        ("year", ["2030", "2031"]),
    ],
)
def test_periods_are_those_of_the_calendar(period, labels):
    periods = span_of(days("2030-12-29", "2031-01-01"), period=period).periods
    assert [period.label for period in periods] == labels


def test_weeks_are_those_of_iso_8601():
    dates = days("1965-12-01", "1977-02-01")
    groups = loaded(dates, period="week").groups
    assert groups[0].key == ("1965-W48",)
    expected = [day.strftime("%G-W%V") for day in dates.tolist()]
    assert [group.key[0] for group in groups for _ in group.sample.values] == expected


def test_last_counts_back_from_the_data_and_dates_are_inclusive():
    cells = [f"{day} 23:59" for day in days("2031-01-01", "2031-03-31")]
    span = span_of(cells, period="week", last=2, until="2031-03-30")
    assert [(period.label, period.rows) for period in span.periods] == [
        ("2031-W12", 7),
        ("2031-W13", 7),
    ]
    span = span_of(cells, since=datetime.date(2031, 3, 1))
    assert (span.first, span.last) == ("2031-03-01 23:59:00", "2031-03-31 23:59:00")


def test_empty_and_incomplete_periods_are_known():
    cells = [*days("2031-01-01", "2031-01-31"), *days("2031-03-01", "2031-03-20")]
    found = loaded(cells, period="month")
    span = found.source.span
    assert [(period.rows, period.complete) for period in span.periods] == [
        (31, True),
        (0, True),
        (20, False),
    ]
    assert [group.key for group in found.groups if group.notes] == [("2031-03",)]


@pytest.mark.parametrize(("end", "complete"), [("2031-03-28", True), ("2031-03-27", False)])
def test_a_week_of_working_days_is_complete_on_friday(end, complete):
    dates = days("2031-03-03", end)
    periods = span_of(dates[np.is_busday(dates)], period="week").periods
    assert [period.complete for period in periods] == [True, True, True, complete]


# May 2030 starts on a Wednesday and July ends on one. June ends on a Sunday.
@pytest.mark.parametrize("week", ["Mon Tue Wed Thu Fri", "Mon Wed Fri"])
@pytest.mark.parametrize(
    ("start", "end", "complete"),
    [
        ("05-01", "07-31", [True, True, True]),
        ("05-01", "07-30", [True, True, False]),
        ("05-02", "07-29", [False, True, False]),
        ("05-01", "06-28", [True, True]),
    ],
)
def test_a_month_of_working_days_is_complete_with_all_of_them(week, start, end, complete):
    dates = days(f"2030-{start}", f"2030-{end}")
    periods = span_of(dates[np.is_busday(dates, week)], period="month").periods
    assert [period.complete for period in periods] == complete


def test_one_saturday_does_not_make_a_longer_working_week():
    dates = days("2030-05-01", "2030-07-30")
    worked = np.is_busday(dates) | (dates == np.datetime64("2030-06-01"))
    assert not span_of(dates[worked], period="month").periods[-1].complete


@pytest.mark.parametrize(("end", "complete"), [(16, True), (15, False), (9, False)])
def test_a_day_of_office_hours_is_complete_with_its_last(end, complete):
    hours = [(day, hour) for day in range(1, 6) for hour in range(9, 17) if (day, hour) <= (5, end)]
    cells = [f"2030-07-{day:02} {hour:02}:00" for day, hour in hours]
    assert span_of(cells, period="day").periods[-1].complete == complete


def test_the_rows_before_last_show_the_pace_too():
    dates = days("2030-12-02", "2031-01-31")
    worked = dates[np.is_busday(dates, holidays=["2031-01-01"])]
    for period in ("week", "month"):
        assert [each.complete for each in span_of(worked, period=period, last=1).periods] == [True]


@pytest.mark.parametrize(
    ("kept", "last", "expected"),
    [
        ({"not": "2031-03"}, 1, ["2031-02"]),
        ({"not": "2031-03"}, 2, ["2031-01", "2031-02"]),
        ("2031-01", 1, ["2031-01"]),
        ({"not": "2031-03"}, "10 days", ["2031-02"]),
    ],
)
def test_last_counts_back_from_the_periods_that_where_keeps(kept, last, expected):
    keys = {"period": "month", "last": last, "where": {"period": kept}}
    found = loaded(days("2031-01-01", "2031-03-20"), **keys)
    assert [group.labels["period"] for group in found.groups] == expected


@pytest.mark.parametrize(
    ("cells", "first"),
    [
        (["2031Q2", "2031Q3"], "2031-04-01"),
        (["2031-Q2", "2031-Q3"], "2031-04-01"),
        (["Q2 2031", "Q3 2031"], "2031-04-01"),
        (["2031-W09", "2031-W10"], str(datetime.date.fromisocalendar(2031, 9, 1))),
    ],
)
def test_quarters_and_weeks_are_found_unasked(cells, first):
    assert times_of(cells)[0] == np.datetime64(first)


@pytest.mark.parametrize(
    ("others", "found"),
    [
        (["2031-03", "2031-01", "2031-01", "2031-02"], "day"),
        (["2031-03-01", "2031-01-01", "", "2031-02-01"], "day"),
        (["2032-01-01"] * 4, "day"),
        (["2031-04-01", "2031-04-09", "2031-04-02", "2031-04-03"], None),
    ],
)
def test_of_dates_in_one_order_the_most_exact_is_the_time(load, others, found):
    days = ["2031-03-05", "2031-01-20", "2031-01-27", "2031-02-11"]
    rows = (f"{a},{b},{x}\n" for x, (a, b) in enumerate(zip(others, days, strict=True)))
    span = load("booked,day,x\n" + "".join(rows), column="x").source.span
    assert (span and span.column) == found


def test_the_portals_date_of_sampling_is_the_time(load):
    content = "ActivityStartDate,AnalysisStartDate,x\n"
    content += "2031-03-02,2031-05-01,1\n2031-03-09,2031-04-01,2\n"
    assert load(content, column="x").source.span.column == "ActivityStartDate"


def test_blank_rows_of_a_table_with_flags_are_not_its_last_values(load):
    content = "day,x,qualifier\n2030-03-02,1,U\n2030-07-08,2,\n2031-11-17,,\n"
    silent = load(content, column="x", time="day", period="year").groups[-1]
    assert silent.withheld.values["last_time"] == "2030-07-08"
