"""How a file was understood, in lines for the terminal."""

from collections.abc import Sequence

from ...model.samples import Group, Loaded, name_rows
from .messages import for_author, sentence, worded_notes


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
    lines += _values([group for group in groups if not group.withheld])
    notes = tuple(note for note in source.notes if note.code != "columns_used")  # as above
    return lines + [f"note: {for_author(note)}" for note in worded_notes(notes)]


def _values(groups: Sequence[Group]) -> list[str]:
    """Give the range of each measure, or else of each unit."""
    kinds: dict[tuple[str | None, str], list[Group]] = {}
    for group in groups:
        kinds.setdefault((group.labels.get("measure"), (group.unit or "").lower()), []).append(
            group
        )
    lines = []
    for (measure, _), alike in kinds.items():
        # Several groups share one baseline, which must count once.
        samples = {
            (*group.key[:-1], *label): sample
            for group in alike
            for sample, label in zip(
                group.samples, (group.key[-1:], [group.baseline_label]), strict=False
            )
        }.values()
        low = min(sample.values.min() for sample in samples)
        high = max(sample.values.max() for sample in samples)
        line = f"range: {low:.12g} to {high:.12g} {alike[0].unit or ''}".rstrip()
        line += f" ({measure})" if measure else ""
        hidden = sum(int((~each.detected).sum()) for each in samples if each.detected is not None)
        limits = "non-detect at its limit" if hidden == 1 else "non-detects at their limits"
        over = sum(int(each.overrange.sum()) for each in samples if each.overrange is not None)
        line += f", with {hidden:,} {limits}" if hidden else ""
        lines.append(f"{line}, and {over:,} over a limit" if over else line)
    return lines


def reasons_withheld(groups: Sequence[Group]) -> tuple[str, ...]:
    return tuple(
        f"{', '.join(group.key)}: {sentence(group.withheld)}"
        for group in groups
        if group.withheld and not group.silent
    )
