"""Results written out by hand, whose numbers depend on no analysis; and whole small reports."""

import io
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

from bootreport import render, stages
from bootreport.figure_data import figure_data_of
from bootreport.load import read_source
from bootreport.manifest import Dataset
from bootreport.model.messages import Note
from bootreport.model.results import (
    Checks,
    Coverage,
    CoverageCheck,
    Decision,
    Fit,
    Influence,
    Interval,
    PeerInterval,
    Result,
    Summary,
)
from bootreport.model.samples import Exclusion, Group, Rows, Sample, Source
from bootreport.statistics import statistic_named

SOURCE = Source(
    "soil.csv", "ab" * 32, "lead", Rows(57, 55, (Exclusion("no value", 2, (4, 9)),)), {}
)


class Page(HTMLParser):
    """What a reader of an HTML page sees: its text, its table rows and its elements."""

    def __init__(self, content):
        super().__init__()
        self.parts, self.rows, self.elements, self._hidden, self._cell = [], [], [], False, False
        self._end_of_brief, self._opened = None, False
        self.feed(content.decode())
        self.text = " ".join("".join(self.parts).split())
        self.brief = " ".join("".join(self.parts[: self._end_of_brief]).split())

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))
        self._hidden = tag in ("style", "script", "title")
        if tag not in ("b", "a", "sub"):
            self.parts.append(" ")
        if ("id", "evidence") in attributes:
            self._end_of_brief = len(self.parts)
        self._opened = self._opened or ("class", "more") in attributes
        if tag == "tr":
            self.rows.append([])
        if tag in ("td", "th"):
            self.rows[-1].append("")
            self._cell = True

    def handle_endtag(self, tag):
        self._hidden, self._opened = False, self._opened and tag != "details"
        self._cell = self._cell and tag not in ("td", "th")

    def handle_data(self, data):
        if self._hidden or self._opened:
            return
        self.parts.append(data)
        if self._cell:
            self.rows[-1][-1] += data.replace("\xa0", " ")

    def all(self, tag):
        return [attributes for name, attributes in self.elements if name == tag]


class Workshop:
    page = Page
    source = SOURCE

    def result(self, group=None, **changes):
        rng = np.random.default_rng(1)
        result = Result(
            group={},
            statistic="mean",
            n=55,
            nondetects=0,
            status="ok",
            summary=Summary(0.85, 1.51, 2.67, 4.4, 4.73, 22.34, 4.63, 10.82),
            level=0.95,
            side="two-sided",
            resamples=9999,
            detailed=True,
            unit="mg/kg",
            estimate=4.218,
            bootstrap_mean=4.246,
            standard_error=0.637,
            bias=0.028,
            intervals={
                "percentile": Interval(3.131, 5.622, 0.012, 0.031, 0.91),
                "bca": Interval(3.234, 5.827, 0.014, 0.038, 0.94),
                "land": Interval(3.3, 5.5, reason="The logarithms are not normal.", rejected=True),
            },
            recommended="bca",
            recommendation="It held the truth most often.",
            notes=(Note("not_lognormal", "The values do not look lognormal."),),
            checks=Checks(
                2.1,
                (Fit("lognormal", "Shapiro-Wilk", 0.022, True),),
                Influence(22.34, 12, 3.9, True),
            ),
            coverage_check=CoverageCheck(
                ("a gamma population",),
                1000,
                {
                    "percentile": Coverage(0.91, 0.07, 0.02, 0.009),
                    "bca": Coverage(0.94, 0.04, 0.02, 0.008),
                },
            ),
            cross_check={
                "percentile": PeerInterval(3.14, 5.6, True),
                "bca": PeerInterval(None, None, None),
            },
            replicates=np.sort(rng.normal(4.2, 0.6, 999)),
        )
        labels = changes.pop("labels", {})
        result = replace(result, **{"group": labels, **changes})
        paired = rng.normal(size=55) if statistic_named(result.statistic).paired else None
        group = group or Group(Sample(rng.lognormal(1, 0.9, 55), paired=paired))
        figure_data = figure_data_of(group, result, full=True)
        return replace(result, figure_data=figure_data, replicates=None)

    def judged(self, site, verdict, threshold=5.0, exceedances=0, **changes):
        decision = Decision(
            threshold,
            f"Reason for {verdict}.",
            22.34,
            exceedances,
            0,
            3.234,
            5.827,
        )
        few = "unsettled" if exceedances else "too_few"
        standing = {"above": "missed", "below": "met", "too_few": few}.get(verdict, "unsettled")
        attention = standing in ("missed", "unsettled")
        changes = {"better": "lower", "standing": standing, "attention": attention} | changes
        return self.result(labels={"site": site}, verdict=verdict, decision=decision, **changes)

    def render(self, *results, formats=("html",), theme=None, source=SOURCE, **keys):
        dataset = Dataset(**{"id": "soil", "file": Path("soil.csv"), "label": "Lead", **keys})
        results = results or [self.result()]
        return render.render_report(dataset, source, results, theme or render.Theme(), formats)

    def analysed(self, columns, **keys):
        """Give the dataset, source and results of a table, from the whole pipeline."""
        keys |= {
            key: [keys[key]]
            for key in ("by", "statistics", "sample")
            if isinstance(keys.get(key), str)
        }
        dataset = Dataset(**{"id": "made", "file": Path("made.csv"), "resamples": 999, **keys})
        loaded = stages.load(dataset, read_source(dataset, pd.DataFrame(columns)))
        results = stages.run(
            stages.analysis_steps(dataset, loaded.groups, pictures=True), threads=1
        )
        return dataset, loaded.source, results

    def whole(self, columns, formats=("html",), theme=None, **keys):
        return render.render_report(
            *self.analysed(columns, **keys), theme or render.Theme(), formats
        )

    def told(self, columns, **keys):
        return Page(self.whole(columns, **keys).files["html"])

    def html(self, *results, **options):
        return Page(self.render(*results, **options).files["html"])

    def pdf(self, *results, **options):
        return PdfReader(
            io.BytesIO(self.render(*results, formats=("pdf",), **options).files["pdf"])
        )


@pytest.fixture(scope="session")
def make():
    return Workshop()
