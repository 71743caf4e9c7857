"""With `split`, each label's own dataset and groups, cut from those of the whole."""

from dataclasses import replace
from hashlib import sha256
from typing import NamedTuple

from .decide.planning import planned
from .errors import DataError
from .manifest import Dataset
from .manifest.ids import id_from, id_key
from .model.messages import note
from .model.names import ANSWER, MEASURE
from .model.samples import Group, Loaded, Source

# The other columns of a sample hold codes, which depend on the rows of other labels.
_MEASURED = ("values", "paired", "detected", "overrange", "weights", "counts", "times")


class Part(NamedTuple):
    label: str
    dataset: Dataset
    loaded: Loaded


def parts_of(dataset: Dataset, loaded: Loaded) -> list[Part]:
    """Return the parts in order, or raise DataError where two would write the same files."""
    if not loaded.by_label:
        return []
    column, members = next(iter(loaded.groups[0].labels)), dict[str, list[Group]]()
    for group in loaded.groups:
        if column in group.labels:
            members.setdefault(group.labels[column], []).append(_without(group, column))
    parts, owners = [], {id_key(dataset.id): f'the overview "{dataset.id}"'}
    for label, groups in members.items():
        keys, groups = _keys_of_part(dataset, column, label), _without_unused_answers(groups)
        if other := owners.get(id_key(keys.id)):
            raise DataError(
                f'In "{column}", which `split` names, "{label}" and {other} would both be written'
                f" as {keys.id}. Make the labels differ by more than letter case and punctuation."
            )
        owners[id_key(keys.id)] = f'"{label}"'
        source = _source_of_part(loaded.by_label[label], groups)
        parts.append(Part(label, keys, Loaded(source, planned(groups, keys))))
    return parts


def _keys_of_part(dataset: Dataset, column: str, label: str) -> Dataset:
    name = f"{column} {label}" if label.replace(".", "", 1).isdigit() else label
    changes = {
        "id": id_from(f"{dataset.id} {label}"),
        "title": f"{dataset.title or dataset.label or dataset.id}: {name}",
        "split": None,
        "by": dataset.by[1:],
        "where": {key: kept for key, kept in dataset.where.items() if key != dataset.split},
    }
    # A table by label would show the other labels, and the groups have their entries already.
    tables = [key for key in ("threshold", "unit") if isinstance(getattr(dataset, key), dict)]
    return dataset.model_copy(update=changes | dict.fromkeys(tables))


def _without_unused_answers(groups: list[Group]) -> list[Group]:
    """Leave out the answers that only other labels gave, unless that leaves nothing."""

    def answer(group: Group) -> tuple[str | None, ...]:
        return group.labels.get(MEASURE), group.labels.get(ANSWER)

    given = {answer(group) for group in groups for sample in group.samples if sample.values.any()}
    return [group for group in groups if answer(group) in given or not group.of_answer] or groups


def _source_of_part(source: Source, groups: list[Group]) -> Source:
    """Take the checksum of the part's values, so that it changes only when they do."""
    checksum = sha256()
    for sample in (sample for group in groups for sample in group.samples):
        for name, column in sample.columns.items():
            if name in _MEASURED:
                checksum.update(column.tobytes())
    skipped = (note("unusable_rows"),) if any(group.skipped for group in groups) else ()
    return replace(source, sha256=checksum.hexdigest(), is_part=True, notes=source.notes + skipped)


def _without(group: Group, column: str) -> Group:
    """Drop a label, and the row numbers, which would tell how many rows the other labels have."""
    return replace(
        group,
        labels={name: label for name, label in group.labels.items() if name != column},
        sample=replace(group.sample, rows=None),
        baseline=group.baseline and replace(group.baseline, rows=None),
        since_previous=group.since_previous and _without(group.since_previous, column),
    )
