"""Decide what a report holds, as the variables of its template."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from . import answers, evidence, overview, provenance
from .parts import Remark
from .wording import Reading, sample_in_words, title_of

_MOST_ROWS = 1500  # about forty pages


@dataclass(frozen=True)
class GroupPages:
    """Everything about one group."""

    name: str
    anchor: str
    answers: list[answers.Answer]
    chart_key: str
    cautions: list[Remark]
    data: evidence.DataSection
    statistics: list[evidence.StatisticSection]


def contents(readings: Sequence[Reading], accent: str) -> dict[str, Any]:
    dataset, source = readings[0].dataset, readings[0].source
    groups: dict[tuple[str, ...], list[Reading]] = {}
    for reading in readings:
        groups.setdefault(tuple(reading.result.group.values()), []).append(reading)
    many = len(groups) > 1
    shown = list(groups.values())
    with_interval = [group for group in shown if any(reading.limits for reading in group)]
    if many:
        shown = sorted(
            with_interval, key=lambda group: min(overview.attention(r.result) for r in group)
        )
        shown = shown if dataset.details == "all" else shown[: dataset.details]
    pages = [_pages(group, f"group-{at}", accent) for at, group in enumerate(shown, 1)]
    anchors = {page.name: page.anchor for page in pages}
    cautions = [Remark("", note.text) for note in source.notes if note.caution]
    most_rows = None if dataset.details == "all" else _MOST_ROWS
    paragraphs = (dataset.introduction or "").replace("\r\n", "\n").split("\n\n")
    return {
        "title": title_of(dataset),
        "subtitle": " · ".join(
            filter(
                None,
                (
                    "" if many else readings[0].group,
                    f"{sample_in_words(readings)}, from {source.name}",
                ),
            )
        ),
        "introduction": [paragraph for paragraph in paragraphs if paragraph.strip()],
        "findings": overview.findings(readings) if many else [],
        "tables": overview.group_tables(readings, anchors, accent, most_rows) if many else [],
        "cautions": cautions + (overview.group_cautions(readings) if many else pages[0].cautions),
        "groups": pages,
        "groups_with_interval": len(with_interval),
        "meaning": provenance.meaning(readings),
        "methods": provenance.methods_used(readings),
        "provenance": provenance.provenance(readings),
        "dataset": dataset.model_dump(exclude={"file"}),  # a path would let a template read files
        "source": source,
        "results": [reading.result for reading in readings],
    }


def _pages(readings: Sequence[Reading], anchor: str, accent: str) -> GroupPages:
    return GroupPages(
        name=readings[0].group,
        anchor=anchor,
        answers=answers.answers_for(readings, accent),
        chart_key=answers.chart_key(readings),
        cautions=answers.notes_for(readings, caution=True),
        data=evidence.data_section(readings, accent),
        statistics=evidence.statistic_sections(readings, accent),
    )
