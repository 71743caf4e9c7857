"""`bootreport init FILE...` writes a manifest that runs as it stands."""

import json
import sys
import tomllib
from pathlib import Path

import pandas as pd
import pytest
from pytest import approx

from bootreport.cli import execute


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def estimates_after_init(files):
    for name, content in files.items():
        Path(name).write_text(content, encoding="utf-8")
    assert execute(["init", *files]) == 0
    assert execute(["run", "--format", "json", "--jobs", "1"]) == 0
    documents = (json.loads(path.read_bytes()) for path in Path("outputs").glob("*.json"))
    return {
        document["id"]: [result["estimate"] for result in document["results"]]
        for document in documents
        if "id" in document
    }


def test_each_column_of_measurements_is_a_measure():
    table = "Survey of 2026\n\nid;lead;zinc\n1;1,5;10\n2;2,5;20\n3;5,0;60\n"
    found = estimates_after_init({"my soil.csv": table, "index.txt": "3\n4\n8\n"})
    assert found == {
        "my-soil": approx([3, 30]),
        "data-index": [approx(5)],
    }


def test_a_laboratory_table_is_grouped_by_analyte():
    rows = "".join(f"A,Lead,{x},ug/L\nA,Zinc,{10 * x},ug/L\n" for x in (1, 2, 6))
    found = estimates_after_init({"lab.csv": f"site,analyte,result,unit\n{rows}"})
    assert found == {"lab": approx([3, 30])}


def test_nothing_is_overwritten():
    Path("manifest.toml").write_text("mine")
    assert execute(["init"]) == 2
    assert [path.read_text() for path in Path().iterdir()] == ["mine"]


def test_a_file_without_numbers_leaves_no_manifest(capsys):
    Path("names.csv").write_text("name\noak\nash\n")
    assert execute(["init", "names.csv"]) == 2
    assert "names.csv" in capsys.readouterr().err and not Path("manifest.toml").exists()


def manifest_after_init(content):
    Path("data.csv").write_text(content, encoding="utf-8")
    assert execute(["init", "data.csv"]) == 0
    (keys,) = tomllib.loads(Path("manifest.toml").read_text(encoding="utf-8"))["dataset"]
    return {key: value for key, value in keys.items() if key not in ("id", "file")}


def test_the_keys_are_those_that_the_owner_would_write():
    header = "Station,Date,Type,Latitude,Parameter,Fraction,Result,Q,Units,MDL,RL,Dilution\n"
    rows = (
        "A,2031-01-01,N,49.31,Lead,Total,,U,ug/L,0.3,1,1\n"
        "A,2031-02-01,N,49.31,Lead,Total,0.004,,mg/L,0.0003,0.001,2\n"
        "A,2031-03-01,N,49.31,Lead,Total,5,,ug/L,0.3,1,1\n"
        "A,2031-03-01,FD,49.31,Lead,Total,6,,ug/L,0.3,1,1\n"
        "A,2031-03-01,N,49.31,Lead,Dissolved,2,,ug/L,0.3,1,5\n"
        "A,2031-03-01,N,49.31,Odour,,faint,,,,,1\n"
    )
    assert manifest_after_init(header + rows) == {
        "column": "Result",
        "by": ["Parameter", "Fraction"],
        "where": {"Parameter": {"not": ["Odour"]}},
        "unit": {"Lead": "ug/L"},
        "limit": "RL",
        "sample": ["Station", "Date"],
    }


def test_outcomes_are_offered_and_bookkeeping_is_not():
    content = "user_id,year,zip,bought,spent\n71,2030,02134,yes,9.5\n35,2031,10001,no,0\n"
    assert manifest_after_init(content) == {
        "column": "spent",
        "measure": [{"column": "bought", "statistics": ["proportion"]}],
    }


def test_where_the_result_is_not_clear_the_candidates_are_listed():
    manifest_after_init("analyte,a,b\nLead,1.5,2.5\nZinc,3.5,4.5\n")
    assert execute(["run", "--format", "json", "--jobs", "1"]) == 1
    assert 'one of "a", "b"' in Path("manifest.toml").read_text(encoding="utf-8")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
@pytest.mark.parametrize("name", ["caf\udce9.csv", "a\\b.csv", "a\nb.csv"])
def test_a_name_that_no_manifest_can_spell_is_refused(name, capsys):
    Path(name).write_text("value\n1\n2\n3\n")
    assert execute(["init", name]) == 2
    assert "Rename it" in capsys.readouterr().err


def rows_of(*columns):
    return "".join(",".join(map(str, row)) + "\n" for row in zip(*columns, strict=True))


SCORES = [0.92, 0.52, 0.91, 0.51, 0.93, 0.53, 0.94, 0.54, 0.9, 0.5, 0.95, 0.55]


@pytest.mark.parametrize(
    ("content", "keys"),
    [
        (
            "learner,try,accuracy\n"
            + rows_of(["net", "tree"] * 6, sorted([*range(6)] * 2), SCORES),
            {"column": "accuracy", "by": ["learner"]},
        ),
        (
            "Subject,dose,x\n" + rows_of(sorted("abcdef" * 2), [0, 0, 5, 5] * 3, SCORES),
            {"column": "x", "by": ["dose"]},
        ),
        (
            "Name,50%,95%\n" + rows_of("a" * 12, range(40, 52), range(90, 114, 2)),
            {"header": 1, "column": ["50%", "95%"]},
        ),
        (rows_of("abcdefghijkl", SCORES), {"header": 0, "column": "column 2"}),
        (
            ",P,N\nsite,mg/L,mg/L\n" + rows_of("abcdefghijkl", SCORES, SCORES[::-1]),
            {"header": [1, 2], "column": ["P mg/L", "N mg/L"]},
        ),
        (
            "Run,r1,r2,r3,r4\nAl2O3,12.1,15.3,9.8,14.2\nFeO,1.2,1.5,0.9,1.4\n",
            {"crosstab": "B2", "by": ["measure"]},
        ),
        (
            ",,Sample,S1,S2,S3\nAnalyte,Unit,Screening level\nLead,mg/kg,200,31,45,<5\n",
            {
                "crosstab": "D3",
                "by": ["Analyte"],
                "threshold": "Screening level",
                "better": "lower",
            },
        ),
        (
            "valeur,etat,seuil\n" + rows_of(SCORES, "m" * 12, [0.1] * 12) + "0.2,sous,0.2\n" * 4,
            {"column": "valeur", "censored": {"etat": "sous"}},
        ),
        (
            "when,x\n" + rows_of(range(203101, 203113), SCORES),
            {"column": "x", "time": "when", "time_format": "%Y%m"},
        ),
        (
            "date,gene,value\n"
            + rows_of([f"2031-01-1{n // 2}" for n in range(12)], ["n1", "n2"] * 6, sorted(SCORES)),
            {"column": "value", "by": ["gene"]},
        ),
        (
            "city,share\n" + rows_of("abcdefghijkl", ["**", *SCORES[1:]]),
            {"column": "share", "missing": ["**"]},
        ),
        (
            "Lot number,Mach number,review flag\n"
            + rows_of([7, 31, 12] * 4, SCORES, ["kept", "held"] * 6),
            {"column": "Mach number"},
        ),
        (
            "event,rain\n" + rows_of([*range(1, 17), *range(1, 5), *range(1, 5)], SCORES * 2),
            {"column": "rain"},
        ),
    ],
)
def test_each_guess_is_written_down_with_its_reason(content, keys):
    assert manifest_after_init(content) == keys
    lines = Path("manifest.toml").read_text(encoding="utf-8").splitlines()
    assert all("  # " in line for line in lines if line.split(" ")[0] in keys)
    assert execute(["check"]) == 0


def test_a_doubt_that_init_cannot_settle_does_not_run():
    manifest_after_init("time,cens\n" + rows_of(SCORES, [0, 1, 0] * 4))
    assert "To be settled" in Path("manifest.toml").read_text(encoding="utf-8")
    assert execute(["check"]) == 1


def test_values_near_2000_are_measured_where_all_else_numbers_the_design():
    thickness = (2006, 1999, 2007, 1980, 1988, 1982, 2000, 1998, 2007, 1991, 1990, 2099)
    rows = "".join(f"{at // 6 + 1},{at % 3 + 1},{x}\n" for at, x in enumerate(thickness))
    assert manifest_after_init(f"Source,Wafer,Thickness\n{rows}")["column"] == "Thickness"


def test_the_times_of_a_design_and_the_codes_of_centres_are_no_measures():
    days, chicks = [0, 2, 4, 6] * 10, sorted([*range(1, 11)] * 4)
    weights = [40 + 9 * day + chick for day, chick in zip(days, chicks, strict=True)]
    centres = [3, 11, 26, 5, 33, 7, 12, 22, 1, 16, 13, 21, 6] * 3
    rows = rows_of(weights[:-1], days[:-1], chicks[:-1], centres)  # the last chick has died
    keys = manifest_after_init(f"weight,Time,Chick,inst\n{rows}")
    assert (keys["column"], keys["by"]) == ("weight", ["Time"])


def test_a_design_is_not_divided_into_groups_too_small_for_an_interval():
    cells = [(block, feed) for block in range(6) for feed in range(4) for _ in range(3)]
    blocks, feeds = (["ABCDEF"[level] for level in levels] for levels in zip(*cells, strict=True))
    crops = [60 + 20 * feed + 4.5 * block + at % 3 for at, (block, feed) in enumerate(cells)]
    keys = manifest_after_init("field,feed,crop\n" + rows_of(blocks, feeds, crops))
    assert keys == {"column": "crop", "by": ["feed"]}


@pytest.mark.parametrize(
    ("title", "labels", "forms_groups"),
    [
        ("Status", ["R", "P*"], False),
        ("Status.1", ["V ugm-3", "P ugm-3"], False),
        ("Ozone status", ["V", "P"], False),
        ("Stage", ["Ratified", "Provisional"], False),
        ("Status", ["case", "control"], True),
        ("Marital status", ["M", "S"], True),
    ],
)
def test_how_far_a_result_was_reviewed_forms_no_groups(title, labels, forms_groups):
    keys = manifest_after_init(f"Ozone,{title}\n" + rows_of(SCORES, labels * 6))
    assert keys.get("by") == ([title] if forms_groups else None)


def test_a_survey_gets_its_design():
    rows = rows_of([1, 2] * 6, [1, 1, 2, 2] * 3, [10.5, 20.25, 31] * 4, SCORES)
    keys = manifest_after_init(f"stratum,psu,sampling weight,score\n{rows}")
    assert keys == {
        "strata": "stratum",
        "cluster": "psu",
        "weights": "sampling weight",
        "column": "score",
    }


def test_a_subject_with_several_rows_is_a_cluster():
    keys = manifest_after_init("patient,x\n" + rows_of(sorted("abcdef" * 2), SCORES))
    assert keys == {"column": "x", "cluster": "patient"}


def test_a_laboratory_table_is_grouped_by_place_first():
    rows = rows_of(sorted(["W1", "W2"] * 6), ["Lead", "Zinc"] * 6, SCORES)
    assert manifest_after_init(f"Well,Analyte,Result\n{rows}")["by"] == ["Well", "Analyte"]


def test_samples_in_rows_under_a_row_of_substances_are_no_crosstab():
    top = ",Chemical,Lead,Zinc,Copper\n,Unit,mg/L,mg/L,mg/L\nsite,date\n"
    dates = [f"2031-01-{day}" for day in range(11, 23)]
    keys = manifest_after_init(
        top + rows_of("abcdefghijkl", dates, SCORES, SCORES[::-1], sorted(SCORES))
    )
    assert (keys["header"], keys["column"]) == ([1, 3], ["Lead", "Zinc", "Copper"])


def test_a_measure_that_cannot_be_read_is_left_out_with_the_reason():
    keys = manifest_after_init("height,width\n" + rows_of(SCORES, ["torn", *SCORES[:0:-1]]))
    assert keys == {"column": "height"}
    assert '"width" is left out' in Path("manifest.toml").read_text(encoding="utf-8")


def test_each_sheet_with_numbers_is_a_dataset():
    with pd.ExcelWriter("book.xlsx") as book:
        for sheet, cells in {"May": SCORES, "Notes": ["none"], "June": SCORES[:6]}.items():
            pd.DataFrame({"x": cells}).to_excel(book, sheet_name=sheet, index=False)
    assert execute(["init", "book.xlsx"]) == 0
    datasets = tomllib.loads(Path("manifest.toml").read_text(encoding="utf-8"))["dataset"]
    assert [(d["id"], d["sheet"]) for d in datasets] == [("book-May", "May"), ("book-June", "June")]


def test_a_table_of_words_gets_a_share_for_every_answer():
    found = estimates_after_init({"trips.csv": "travel\n" + "bus\n" * 5 + "car\n" * 3 + "foot\n"})
    assert found == {"trips": approx([5 / 9, 3 / 9, 1 / 9])}
