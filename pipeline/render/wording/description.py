"""How a file was understood, in lines for the terminal."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ...model.names import MEASURE
from ...model.samples import Group, Loaded, name_rows
from .messages import for_author, sentence, worded_notes
from .text import counted


def describe(loaded: Loaded) -> list[str]:
    """Say how the file was read, what became of its rows and what the values span."""
    source, groups = loaded.source, loaded.groups
    lines = [f"file: {source.name}", f"column: {source.column}"]
    lines += [f"{aspect}: {finding}" for aspect, finding in source.reading.items()]
    lines.append(f"rows: {source.rows.read:,} read, {source.rows.used:,} used")
    lines += [
        f"left out: {left.count:,}, {left.reason}"
        f" ({name_rows(left.rows, left.count, source.parts)})"
        for left in source.rows.excluded
    ]
    if groups[0].labels:
        sizes = [group.sample.size for group in groups if not group.withheld]
        lines.append(f"groups: {len(groups):,}, of {min(sizes):,} to {max(sizes):,} values")
    if loaded.by_label:
        lines.append(f"split: {len(loaded.by_label):,} labels, each with a report of its own")
    lines += _ranges([group for group in groups if not group.withheld])
    notes = tuple(note for note in source.notes if note.code != "columns_used")  # as above
    return lines + [f"note: {for_author(note)}" for note in worded_notes(notes)]


def _ranges(groups: Sequence[Group]) -> Iterator[str]:
    """Give the range of each measure, or else of each unit."""
    kinds = defaultdict(list)
    for group in groups:
        kinds[group.labels.get(MEASURE), (group.unit or "").lower()].append(group)
    for alike in kinds.values():
        # Several groups share one baseline, which must count once.
        baselines = {(g.key[:-1], g.baseline_label): g.baseline for g in alike if g.baseline}
        samples, first = [*(group.sample for group in alike), *baselines.values()], alike[0]
        low, high = min(s.values.min() for s in samples), max(s.values.max() for s in samples)
        under = sum(s.count(~s.detected) for s in samples if s.detected is not None)
        over = sum(s.count(s.overrange) for s in samples if s.overrange is not None)
        line = f"range: {low:.12g} to {high:.12g} {first.unit or ''}".rstrip()
        line += f" ({first.labels[MEASURE]})" if MEASURE in first.labels else ""
        limits = counted(under, "non-detect at its limit", "non-detects at their limits")
        line += f", with {limits}" if under else ""
        yield f"{line}, and {over:,} over a limit" if over else line


def reasons_withheld(groups: Sequence[Group]) -> tuple[str, ...]:
    return tuple(
        f"{', '.join(group.key)}: {sentence(group.withheld)}"
        for group in groups
        if group.withheld and not group.silent
    )
