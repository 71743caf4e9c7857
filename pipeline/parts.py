"""With `split`, each label's own dataset and groups, cut from those of the whole."""

from dataclasses import replace
from hashlib import sha256
from typing import NamedTuple

from .decide.questions import planned
from .errors import DataError
from .manifest import Dataset
from .manifest.ids import id_from, id_key
from .model.messages import note
from .model.names import ANSWER, MEASURE
from .model.samples import Group, Loaded, Sample, Source


class Part(NamedTuple):
    label: str
    dataset: Dataset
    loaded: Loaded


def parts_of(dataset: Dataset, loaded: Loaded) -> list[Part]:
    """Give the parts in order, or raise DataError where two would write the same files."""
    if not loaded.by_label:
        return []
    title, members = next(iter(loaded.groups[0].labels)), dict[str, list[Group]]()
    for group in loaded.groups:
        if title in group.labels:
            members.setdefault(group.labels[title], []).append(_without(group, title))
    parts, owners = [], {id_key(dataset.id): f'the overview "{dataset.id}"'}
    for label, every in members.items():
        groups = _with_own_answers(every)
        own = _dataset_for(dataset, title, label)
        if (other := owners.setdefault(id_key(own.id), f'"{label}"')) != f'"{label}"':
            raise DataError(
                f'In "{title}", which `split` names, "{label}" and {other} would both be written as'
                f" {own.id}. Make the labels differ by more than letter case and punctuation."
            )
        source = _source_for(loaded.by_label[label], groups)
        parts.append(Part(label, own, Loaded(source, planned(groups, own))))
    return parts


def _dataset_for(dataset: Dataset, title: str, label: str) -> Dataset:
    """Tables by label name the others, and the groups already have what they gave."""
    name = f"{title} {label}" if label.replace(".", "", 1).isdigit() else label
    tables = {key: None for key in ("threshold", "unit") if isinstance(getattr(dataset, key), dict)}
    own = {
        "id": id_from(f"{dataset.id} {label}"),
        "title": f"{dataset.title or dataset.label or dataset.id}: {name}",
        "split": None,
        "by": dataset.by[1:],
        "where": {key: kept for key, kept in dataset.where.items() if key != dataset.split},
    }
    return dataset.model_copy(update=own | tables)


def _with_own_answers(groups: list[Group]) -> list[Group]:
    """Leave out the answers that only other labels gave, unless that leaves nothing."""
    names = [(group.labels.get(MEASURE), group.labels.get(ANSWER)) for group in groups]
    named = list(zip(groups, names, strict=True))
    given = {name for group, name in named if any(own.values.any() for own in group.samples)}
    return [group for group, name in named if name in given or not group.of_answer] or groups


def _source_for(source: Source, groups: list[Group]) -> Source:
    """Its checksum is that of its own values, so that it changes only when they do."""
    checksum = sha256()
    for sample in (sample for group in groups for sample in group.samples):
        checksum.update(sample.values.tobytes())
    skipped = (note("unusable_rows"),) if any(group.skipped for group in groups) else ()
    return replace(source, sha256=checksum.hexdigest(), is_part=True, notes=source.notes + skipped)


def _without(group: Group, title: str) -> Group:
    """A row's number in the file would tell how many rows of the other labels lie before it."""

    def unnumbered(sample: Sample) -> Sample:
        return replace(sample, rows=None)

    return replace(
        group,
        labels={column: label for column, label in group.labels.items() if column != title},
        sample=unnumbered(group.sample),
        baseline=group.baseline and unnumbered(group.baseline),
        since_previous=group.since_previous and _without(group.since_previous, title),
    )
