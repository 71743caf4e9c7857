"""A known table, written in many forms at once, must come back as it was."""

import csv
import gzip
import io
import random
from decimal import Decimal

import pandas as pd
import xlwt

SITES = ["NA", "007", "Köln", "North Bay", "a,b", "x;y", 'The "Pit"', "None"]
MISSING = ["", "NA", "n/a", "-", "NaN"]


def known_table(rng):
    """Return (site, value or None) rows. The first value shows the decimal mark."""
    sites = rng.sample(SITES, 3)
    rows = [(sites[0], Decimal("12.25"))]
    for _ in range(rng.randint(5, 40)):
        value = Decimal(rng.randint(-(10**4), 10 ** rng.randint(2, 9))).scaleb(-rng.randint(0, 4))
        rows.append((rng.choice(sites), None if rng.random() < 0.1 else value))
    return rows


def lay_out(rng, rows, spell, missing):
    """Return the sheet's records, and the row number that each known row lands on."""
    order = rng.sample(range(3), 3)
    header = [rng.choice([name, name.upper(), f" {name} "]) for name in ("site", "dose", "depth")]
    records = rng.choice([[], [["Dose survey, 2026"], []], [["# exported"], ["Year", "2026"]]])
    records.append([header[at] for at in order])
    numbers = []
    for site, value in rows:
        if rng.random() < 0.05:
            records.append([])
        cells = [site, rng.choice(missing) if value is None else spell(value), rng.randint(1, 9)]
        records.append([cells[at] for at in order])
        numbers.append(len(records))
    if rng.random() < 0.5 and order[0] == 0:
        cells = ["Total", spell(sum(value or 0 for _, value in rows)), ""]
        records.append([cells[at] for at in order])
    return records, numbers


def as_text(rng, rows):
    mark, encoding = rng.choice(".,"), rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
    grouping = rng.choice(["", "", "'", "\u00a0", "," if mark == "." else "."])
    minus = "-" if encoding == "cp1252" else rng.choice("-−")
    signs = str.maketrans({",": grouping, ".": mark, "-": minus})
    records, numbers = lay_out(rng, rows, lambda value: f"{value:,f}".translate(signs), MISSING)
    csv.writer(
        text := io.StringIO(),
        delimiter=rng.choice(",;\t|"),
        lineterminator=rng.choice(["\n", "\r\n", "\r"]),
        quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    ).writerows(records)
    return rng.choice([bytes, gzip.compress])(text.getvalue().encode(encoding)), numbers


def as_workbook(rng, rows):
    records, numbers = lay_out(rng, rows, lambda value: rng.choice([float, str])(value), MISSING)
    saved, engine = io.BytesIO(), rng.choice(["openpyxl", "odf", "xlwt"])
    if engine == "xlwt":
        book = xlwt.Workbook()
        sheet = book.add_sheet("Data")
        for row, record in enumerate(records):
            for column, cell in enumerate(record):
                sheet.write(row, column, cell)
        book.save(saved)
    else:
        padded = [[*record, None, None, None][:3] for record in records]
        pd.DataFrame(padded).to_excel(saved, engine=engine, header=False, index=False)
    return saved.getvalue(), numbers


def as_parquet(rng, rows):
    frame = pd.DataFrame(rows, columns=["site", "dose"]).astype({"dose": float})
    return frame.to_parquet(row_group_size=rng.randint(3, 50)), range(2, len(rows) + 2)


def check(load, write, seed):
    rng = random.Random(seed)
    rows = known_table(rng)
    content, numbers = write(rng, rows)
    expected = {}
    for (site, value), number in zip(rows, numbers, strict=True):
        if value is not None:
            expected.setdefault(site, []).append((number, float(value)))

    loaded = load(content, column="dose", by=["site"])
    found = [
        (*group.labels.values(), list(zip(group.sample.rows, group.sample.values, strict=True)))
        for group in loaded.groups
    ]
    assert found == list(expected.items()), f"seed {seed}"
    assert loaded.source.rows.read - len(rows) in (0, 1), f"seed {seed}"


def test_text(load):
    for seed in range(400):
        check(load, as_text, seed)


def test_workbooks(load):
    for seed in range(60):
        check(load, as_workbook, seed)


def test_parquet(load):
    for seed in range(20):
        check(load, as_parquet, seed)
