"""From TOML tables to datasets, with the faults of all of them at once."""

from collections.abc import Iterator, KeysView, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import ManifestError, did_you_mean
from ..model.names import label_of
from .dataset import Dataset
from .faults import InvalidKeys, as_toml, validated
from .ids import id_from, id_key
from .keys import as_list
from .paths import expand, is_pattern, readable, stem_of, with_home
from .report_keys import ReportKeys
from .syntax import read_tables

_SECTIONS = ("report", "defaults", "dataset")
_SOURCES = {"file", "database"}
_FAULTS_SHOWN = 50


class Manifest(NamedTuple):
    path: Path
    report: ReportKeys
    datasets: tuple[Dataset, ...]


def read_manifest(written: str | PathLike[str]) -> Manifest:
    """Read and validate a manifest. Paths come back absolute, and file patterns expanded."""
    path = with_home(written)
    folder = path.absolute().parent
    try:
        tables = read_tables(path)
        _refuse(path, list(_section_faults(tables)))
        faults: list[str] = []
        try:
            report = validated(ReportKeys, tables.get("report", {}), folder)
        except InvalidKeys as error:
            faults += [f"[report]: {text}" for _, text in error.args]
        datasets = _datasets(tables, folder, faults)
    except OSError as error:
        raise ManifestError(f"{error.filename or path} cannot be read: {error.strerror}.") from None
    _refuse(path, list(dict.fromkeys(faults)))
    return Manifest(path.absolute(), report, datasets)


def read_keys(given: Mapping[str, Any], folder: Path) -> tuple[Dataset, ReportKeys]:
    """Validate one dataset's keys and those of [report], given together from Python."""
    keys = keys_from_python(given)
    look = {key: keys.pop(key) for key in ReportKeys.model_fields if key in keys}
    return validated(Dataset, keys, folder), validated(ReportKeys, look, folder)


def keys_from_python(given: Mapping[str, Any]) -> dict[str, Any]:
    """Leave out what is None, and convert collections and numbers to those that TOML gives."""
    return {key: _as_in_toml(value) for key, value in given.items() if value is not None}


def _as_in_toml(value: Any) -> Any:
    if isinstance(value, str | int):
        return value
    if callable(value):
        raise ManifestError(
            "A key other than `statistics` takes no function. A condition is a label, a list of"
            ' labels, or a table such as {"above": 50}.'
        )
    if isinstance(value, Mapping):
        return {label_of(key): _as_in_toml(item) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    elif hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple | range | KeysView):
        return list(map(_as_in_toml, value))
    return str(value) if isinstance(value, Path) else value


def _refuse(path: Path, faults: list[str]) -> None:
    if len(faults) == 1:
        raise ManifestError(f"{path}: {faults[0]}")
    if faults:
        lines = [f"{path} has {len(faults)} problems:", *faults[:_FAULTS_SHOWN]]
        raise ManifestError("\n- ".join(lines))


def _section_faults(tables: dict[str, Any]) -> Iterator[str]:
    for name, section in tables.items():
        if name not in _SECTIONS:
            yield (
                f'"{name}" is not a section.{did_you_mean(name, _SECTIONS)}'
                " Every key stands under [report], [defaults] or a [[dataset]]."
            )
        elif name != "dataset" and not isinstance(section, dict):
            yield f"Write [{name}] once, in single brackets, with its keys below it."
    entries = as_list(tables.get("dataset"))
    if not entries or not all(isinstance(entry, dict) for entry in entries):
        yield "Start every dataset with a line [[dataset]], and give it an `id` and a `file`."


def _datasets(tables: dict[str, Any], folder: Path, faults: list[str]) -> tuple[Dataset, ...]:
    """Return the datasets that are valid, and add the faults of the others to the list."""
    defaults = tables.get("defaults", {})
    datasets: list[Dataset] = []
    owners: dict[str, str] = {}  # of each file name in the output folder
    for number, entry in enumerate(as_list(tables["dataset"]), 1):
        replaced = _SOURCES if _SOURCES & entry.keys() else set()
        keys = {key: defaults[key] for key in defaults if key not in replaced} | entry
        try:
            found = list(_datasets_of(keys, folder))
        except InvalidKeys as error:
            place = f"dataset {as_toml(keys.get('id', number))}"
            for key, text in error.args:
                is_inherited = key in keys and key not in entry
                faults.append(f"{'[defaults]' if is_inherited else place}: {text}")
            continue
        for dataset in found:
            file = f", {readable('/'.join(dataset.file.parts[-2:]))}" if dataset.file else ""
            owner = f'"{dataset.id}" (dataset {number}{file})'
            if other := owners.get(id_key(dataset.id)):
                faults.append(
                    f"The ids {other} and {owner} would write the same files."
                    " Make them differ, by more than letter case and punctuation."
                )
            owners.setdefault(id_key(dataset.id), owner)
        datasets += found
    return tuple(datasets)


def _datasets_of(keys: dict[str, Any], folder: Path) -> Iterator[Dataset]:
    """Yield the dataset of one entry, or one for each file that its pattern matches."""
    dataset = validated(Dataset, {"id": "untitled"} | keys, folder)  # a pattern needs no id
    if not _SOURCES & keys.keys():
        raise InvalidKeys(("file", '`file` is missing. Add a line such as file = "data.csv".'))
    if not (dataset.file and is_pattern(dataset.file)) or dataset.combine:
        if "id" not in keys:
            raise InvalidKeys(("id", '`id` is missing. Add a line such as id = "soil-lead".'))
        yield dataset
        return
    if not (files := expand(dataset.file)):
        fault = f"file = {as_toml(keys['file'])} matches no file in {folder}. Correct the pattern."
        raise InvalidKeys(("file", fault))
    stems = [stem_of(Path(name)) for name in files]
    names = stems if len(set(stems)) == len(stems) else list(files)
    for name, file in zip(map(readable, names), files.values(), strict=True):
        identifier = id_from(f"{keys.get('id', '')} {name}")
        title = dataset.title and f"{dataset.title}: {name}"
        yield dataset.model_copy(update={"id": identifier, "file": file, "title": title})
