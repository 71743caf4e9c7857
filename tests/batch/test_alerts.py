"""What `--fail-on` judges, and that every output tells the same story."""

import datetime
import html
import json
import re

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

pytestmark = pytest.mark.usefixtures("inline")
WEEKLY = 'by = "depot"\ntime = "date"\nperiod = "week"\nthreshold = 24\nbetter = "lower"\n'
MONDAY = datetime.date(2131, 3, 5)  # of week 10, and never too old


def deliveries(days=28, start=MONDAY, depots=("North", "South"), seed=1):
    dates = [start + datetime.timedelta(day) for day in range(days)]
    rows = [(str(date), at // 7, depot) for at, date in enumerate(dates) for depot in depots * 3]
    table = pd.DataFrame(rows, columns=["date", "week", "depot"])
    return table.assign(value=np.random.default_rng(seed).normal(18, 1.5, len(table)).round(2))


def south(table, *weeks):
    return (table.depot == "South") & table.week.isin(weeks)


@pytest.fixture
def alert(project, capsys):
    def run(table, keys="", flag="attention", base=WEEKLY):
        table.drop(columns="week").to_csv(project.folder / "a.csv", index=False)
        project.write_manifest("a", a=base + keys)
        return project.command("--fail-on", flag, "--quiet"), capsys.readouterr().err

    return run


@pytest.mark.parametrize("flag", ["attention", "above"])
def test_only_the_latest_period_is_judged(alert, flag):
    table = deliveries()
    assert alert(table.assign(value=table.value + 20 * south(table, 1)), flag=flag) == (0, "")
    status, said = alert(table.assign(value=table.value + 20 * south(table, 3)), flag=flag)
    mean = table.value[south(table, 3)].mean() + 20
    assert status == 3
    assert re.search(rf"South · 2131-W13: missed\. Mean {mean:.2f} .*, against 24\.", said)
    assert "North ·" not in said


def test_until_the_latest_period_is_complete_the_one_before_counts_too(alert, project):
    for days, status in ((30, 3), (35, 0)):
        table = deliveries(days)
        assert alert(table.assign(value=table.value + 20 * south(table, 3)))[0] == status
        answer = json.loads(project.read("a.json"))["answer"]
        assert ("2131-W14 is not complete: the data end on 3 April" in answer) == (days == 30)


@pytest.mark.parametrize("keys", ["", "last = 1", 'last = "7 days"'])
def test_a_silent_group_needs_attention_even_once_it_has_left_last(alert, keys):
    table = deliveries()
    status, said = alert(table[~south(table, 2, 3)], keys)
    assert status == 3
    assert "no result for South (no data after 18 March 2131)" in said


def test_a_group_is_silent_within_last_days_without_any_period(alert):
    table, base = deliveries(), WEEKLY.replace('period = "week"', 'last = "7 days"')
    assert alert(table, base=base)[0] == 0
    assert alert(table[~south(table, 3)], base=base)[0] == 3


@pytest.mark.parametrize("keys", ["since = 2131-03-19", 'where = {depot = {not = "South"}}'])
def test_a_group_that_has_closed_can_be_retired(alert, keys):
    table = deliveries()
    assert alert(table[~south(table, 2, 3)], keys) == (0, "")


@pytest.mark.parametrize("keys", ["", "last = 2"])
def test_a_latest_period_of_blanks_needs_attention_and_hides_nothing(alert, keys):
    table = deliveries()
    table["value"] = (table.value + 20 * south(table, 2)).where(table.week < 3)
    status, said = alert(table, keys)
    assert status == 3
    assert "North · 2131-W13: no data" in said
    assert "South · 2131-W12: missed" in said


@pytest.mark.parametrize(
    "keys",
    [
        'compare = "depot"\nbaseline = "North"',
        'by = "depot"\ncompare = "period"\nbaseline = "previous"',
    ],
)
def test_a_side_that_falls_silent_leaves_no_comparison_and_says_so(alert, keys):
    table = deliveries()
    status, said = alert(table[~south(table, 2, 3)], keys, base='time = "date"\nperiod = "week"\n')
    assert status == 3
    assert re.search("South.*: no data", said)


def test_a_change_names_the_period_that_it_was_measured_against(alert, project):
    table = deliveries()
    table = table.assign(value=table.value + 4 * south(table, 3))[~south(table, 2)]
    alert(table)
    result = json.loads(project.read("a.json"))
    assert (
        "Since the week of 12 to 18 March 2131 (2131-W11) there is a clear rise" in result["answer"]
    )
    assert result["results"][-1]["change"]["comparison"]["baseline"] == "2131-W11"


@pytest.mark.parametrize("typed", ["2162-04-01", "2132-03-30", "2131-10-03"])
def test_one_date_far_past_the_rest_is_a_bad_cell(alert, typed):
    table = deliveries()
    table.loc[len(table)] = typed, 0, "North", 18.0
    status, said = alert(table, "last = 4")
    assert status == 1
    assert f'row 170 ("{typed}")' in said
    assert alert(table, f"last = 4\nuntil = {typed}", flag="above")[0] == 0


def test_the_first_day_of_a_new_season_is_no_bad_cell(alert):
    spring = deliveries(1, MONDAY + datetime.timedelta(300))
    assert alert(pd.concat([deliveries(), spring]), flag="above")[0] == 0


@pytest.mark.parametrize(
    ("age", "keys", "status"),
    [
        (21, "", 0),
        (22, "", 3),
        (400, "max_age = false", 0),
        (400, "until = 2200-01-01", 0),
        (10, 'max_age = "10 days"', 0),
        (11, 'max_age = "10 days"', 3),
        (40, 'max_age = "2 Months"', 0),
    ],
)
def test_old_data_fail_the_run_and_change_no_report(alert, project, age, keys, status):
    last = datetime.date.today() - datetime.timedelta(age)
    table = deliveries(start=last - datetime.timedelta(27))
    assert alert(table, f'{keys}\njudge = "estimate"')[0] == status
    assert ("Needs attention" in project.read("index.html")) == bool(status)
    assert (str(last.year) in " ".join(project.records()["a"]["alerts"])) == bool(status)
    numbers = project.read("a.json")
    assert project.command() == 0
    assert (project.records()["a"]["status"], project.read("a.json")) == ("unchanged", numbers)


@pytest.mark.parametrize("keys", ["max_age = 10", "max_age = true", 'last = "soon"', "last = 0"])
def test_a_time_without_its_unit_is_refused(alert, keys):
    status, said = alert(deliveries(), keys)
    assert status == 2
    assert '"30 days"' in said


@pytest.mark.parametrize(("last", "days"), [("10 days", 10), ("2 weeks", 14), ("1 month", 30)])
def test_last_counts_whole_days_back_from_the_latest_value(alert, project, last, days):
    alert(deliveries(58, depots=("North",)), base=f'last = "{last}"\n')  # it ends on 1 May
    assert json.loads(project.read("a.json"))["rows"]["used"] == 3 * days


def test_a_page_that_was_not_rebuilt_says_so_until_its_data_are_as_before(project):
    def marked():
        project.command("--only", "b", formats="html")
        return "This report is out of date." in project.read("a.html")

    project.run("html")
    project.write_data("a", 1)
    assert marked()
    assert "HTML (out of date)" in project.read("index.html")
    project.write_data("a", 0)
    assert not marked()
    assert project.built(formats="html") == ""


def test_an_old_pdf_says_so_on_every_page_until_it_is_built_again(project):
    def stamps():
        pages = PdfReader(project.out / "a.pdf").pages
        return {page.extract_text().count("out of date") for page in pages}

    project.write_manifest("a")
    project.run("pdf")
    project.break_data("a")
    for _ in range(2):
        project.run("pdf")
        assert stamps() == {1}
    project.write_data("a", 0)
    project.run("pdf")
    assert stamps() == {0}


def test_blanks_after_the_last_days_are_a_caution(alert, project):
    table = deliveries()
    alert(table.assign(value=table.value.where(table.week < 3)), base='last = "5 days"\n')
    (note,) = json.loads(project.read("a.json"))["notes"]
    assert "no value after 25 March 2131, though the table goes on for 42 rows" in note["text"]


def test_a_silent_baseline_is_not_blamed_on_the_other_side(alert):
    table, keys = deliveries(), 'compare = "depot"\nbaseline = "South"\nperiod = "week"\n'
    assert (
        "The baseline's latest value is from 18 March"
        in alert(table[~south(table, 2, 3)], base=keys)[1]
    )


def random_case(rng):
    """A manifest and its table, with whatever can go wrong."""
    table = deliveries(rng.choice([21, 23, 28]), depots=("North", "South", "West"), seed=rng)
    for depot in ("North", "South", "West"):
        own = (table.depot == depot) & (table.week >= rng.integers(0, 4))
        table.loc[own, "value"] += rng.choice([0, 0, 0, 6, 20])
        table = table[~own] if rng.random() < 0.1 and depot != "North" else table
    table = table.astype({"value": object})
    if rng.random() < 0.2:
        table.loc[table.index[table.depot != "North"][-1:], "value"] = "spilt"
    keys = [
        rng.choice(['by = "depot"', 'by = "depot"', 'compare = "depot"\nbaseline = "North"']),
        rng.choice(['period = "week"', 'period = "week"\nlast = 2', 'last = "7 days"', ""]),
        rng.choice(["threshold = 24", "threshold = 50", "threshold = [-3, 24]", ""]),
        f'better = "{rng.choice(["lower", "lower", "higher"])}"',
        f'judge = "{rng.choice(["interval", "interval", "estimate", "upper", "lower"])}"',
    ]
    return table, "\n".join([*keys, "details = 0"])


def text_of(page):
    return " ".join(html.unescape(re.sub("<[^>]*>", "", page)).split())


@pytest.mark.parametrize("seed", range(30))
def test_the_page_the_index_the_json_the_workbook_and_the_exit_status_agree(project, capsys, seed):
    table, keys = random_case(np.random.default_rng(seed))
    table.drop(columns="week").to_csv(project.folder / "a.csv", index=False)
    project.write_manifest("a", a=keys)
    status = project.command("--fail-on", "attention", formats="html")
    said, record = " ".join(capsys.readouterr().err.split()), project.records()["a"]
    assert record["status"] == "built", record["traceback"] or record["error"]
    numbers, page = json.loads(project.read("a.json")), project.read("a.html")
    results, index = numbers["results"], text_of(project.read("index.html"))
    flagged = [result for result in results if result["attention"]]

    withheld = any(result["standing"] == "withheld" for result in results)
    assert status == (1 if withheld else 3 if flagged else 0)
    assert (record["attention"] or 0) == len(flagged) == len(record["alerts"])
    assert ("Needs attention" in index) == bool(flagged)
    assert all(numbers["answer"] in text for text in (text_of(page), index, record["answer"]))
    assert (numbers["answer"] in said) == bool(flagged)
    sheet = pd.read_excel(project.out / "results.xlsx", engine="openpyxl").replace({np.nan: None})
    for column in ("standing", "attention", "verdict"):
        cells = sheet.get(column, [None] * len(results))
        assert list(cells) == [result[column] for result in results]
    words = {"missed": "missed|worse", "met": "met|better", "unsettled": "not settled"}
    for result in filter(lambda result: result["current"] and result["standing"], results):
        word = words.get(result["standing"], result["standing"].replace("_", " "))
        place = "group-" + "/".join(result["group"].values())
        if len(results) > 1:
            row = re.search(rf'(?s)id="(row-)?{place}".*?class="verdict[^>]*>([^<]*)', page)[2]
            assert re.fullmatch(word, " ".join(row.lower().split()))
        name = re.escape(" · ".join(result["group"].values()))
        listed = [line for line in record["alerts"] if re.match(f"{name}( against North)?: ", line)]
        assert len(listed) == result["attention"]
        assert all(re.search(f": ({word})", line) for line in listed)
        assert result["group"]["depot"] in numbers["answer"] or not result["attention"]
