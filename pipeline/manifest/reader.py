"""From TOML tables to datasets, gathering every fault on the way."""

from collections.abc import Iterator, Mapping
from functools import cache
from os import PathLike
from pathlib import Path
from types import UnionType
from typing import Any, TypeVar, Union, get_args, get_origin

from pydantic import ValidationError

from ..errors import ManifestError, did_you_mean
from .dataset import Dataset, Manifest
from .faults import KeyFault, as_toml, faults_of
from .ids import id_from, id_key
from .keys import Keys
from .labels import label_of
from .patterns import expand, is_pattern, readable, resolve, stem_of, with_home
from .presentation import ReportKeys
from .secrets import is_address
from .syntax import read_tables

_SECTIONS = ("report", "defaults", "dataset")
_INTERLOCKED = {"statistics", "resamples", "side", "paired_with", "compare", "baseline", "by"}
_INTERLOCKED |= {"query", "database", "combine", "period", "time"}
_SOURCES = {"file", "database"}
_FAULTS_SHOWN = 50
_Model = TypeVar("_Model", bound=Keys)


def read_manifest(written: str | PathLike[str]) -> Manifest:
    """Read and validate a manifest. Paths come back absolute, and file patterns expanded."""
    path = with_home(written)
    try:
        reader = _Reader(read_tables(path), path.absolute().parent)
        report, datasets = reader.report(), reader.datasets()
    except OSError as error:
        raise ManifestError(f"{error.filename or path} cannot be read: {error.strerror}.") from None
    faults = list(dict.fromkeys(reader.faults))
    if report is not None and not faults:
        return Manifest(path.absolute(), report, datasets)
    if len(faults) == 1:
        raise ManifestError(f"{path}: {faults[0]}")
    lines = [f"{path} has {len(faults)} problems:", *faults[:_FAULTS_SHOWN]]
    raise ManifestError("\n- ".join(lines))


def read_keys(given: Mapping[str, Any], folder: Path) -> tuple[Dataset, ReportKeys]:
    """Validate one dataset's keys and those of [report], given together from Python."""
    keys = {key: _as_in_toml(value) for key, value in given.items() if value is not None}
    own = {key: keys.pop(key) for key in ReportKeys.model_fields if key in keys}
    (dataset, faults), (report, more) = _dataset(keys, folder), _report(own, folder)
    if dataset is None or report is None or faults or more:
        raise ManifestError("\n".join(dict.fromkeys(fault.text for fault in faults + more)))
    return dataset, report


def _as_in_toml(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {label_of(key): _as_in_toml(item) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    elif hasattr(value, "tolist"):  # NumPy's and pandas' arrays and numbers
        value = value.tolist()
    if isinstance(value, list | tuple | range):
        return list(map(_as_in_toml, value))
    return str(value) if isinstance(value, Path) else value


class _Reader:
    def __init__(self, tables: dict[str, Any], folder: Path) -> None:
        self.tables = tables
        self.folder = folder
        self.faults = [_misplaced(name) for name in tables if name not in _SECTIONS]
        self.defaults = self._section("defaults")

    def report(self) -> ReportKeys | None:
        report, faults = _report(self._section("report"), self.folder)
        self.faults += [f"[report]: {fault.text}" for fault in faults]
        return report

    def datasets(self) -> tuple[Dataset, ...]:
        entries = self.tables.get("dataset", [])
        entries = [entries] if isinstance(entries, dict) else entries
        if not isinstance(entries, list) or not all(isinstance(keys, dict) for keys in entries):
            self.faults.append("Start every dataset with a line [[dataset]].")
            return ()
        if not entries:
            self.faults.append("There is no [[dataset]]. Add one, with an `id` and a `file`.")
        datasets: list[Dataset] = []
        owners: dict[str, str] = {}
        for number, own_keys in enumerate(entries, 1):
            found = list(self._datasets_of(own_keys, number))
            datasets += found
            origins = [(dataset.id, _origin(dataset, number)) for dataset in found]
            if not found and isinstance(own_keys.get("id"), str):
                origins = [(own_keys["id"], f"dataset {number}")]
            for name, origin in origins:
                owner = f'"{name}" ({origin})'
                if id_key(name) in owners:
                    self.faults.append(
                        f"The ids {owners[id_key(name)]} and {owner} would write the same files."
                        " Make them differ, by more than letter case and punctuation."
                    )
                owners.setdefault(id_key(name), owner)
        return tuple(datasets)

    def _datasets_of(self, own_keys: dict[str, Any], number: int) -> Iterator[Dataset]:
        replaced = _SOURCES if _SOURCES & own_keys.keys() else set()
        keys = {key: self.defaults[key] for key in self.defaults if key not in replaced} | own_keys
        if type(keys.get("id")) is int:
            keys["id"] = str(keys["id"])
        place = f"dataset {as_toml(keys['id'])}" if "id" in keys else f"dataset {number}"
        file = resolve(keys["file"], self.folder) if isinstance(keys.get("file"), str) else None
        pattern = file if file and is_pattern(file) and not keys.get("combine") else None
        dataset, faults = _dataset({"id": "id"} | keys if pattern else keys, self.folder)
        pattern = None if any(fault.key == "file" for fault in faults) else pattern
        files = expand(pattern) if pattern else {}
        if not _SOURCES & keys.keys():
            faults.append(
                KeyFault("file", '`file` is missing. Add a line such as file = "data.csv".')
            )
        if pattern and not files:
            text = f"file = {as_toml(keys['file'])} matches no file in {self.folder}."
            faults.append(KeyFault("file", f"{text} Correct the pattern."))
        for key, text in faults:
            inherited = key in self.defaults and key not in own_keys
            self.faults.append(f"{'[defaults]' if inherited else place}: {text}")
        if dataset is None:
            return
        if not pattern:
            yield dataset
        stems = [stem_of(Path(name)) for name in files]
        names = stems if len(set(stems)) == len(stems) else list(files)
        for name, file in zip(map(readable, names), files.values(), strict=True):
            identifier = id_from(f"{keys.get('id', '')} {name}")
            title = dataset.title and f"{dataset.title}: {name}"
            yield dataset.model_copy(update={"id": identifier, "file": file, "title": title})

    def _section(self, name: str) -> dict[str, Any]:
        section = self.tables.get(name, {})
        if isinstance(section, dict):
            return dict(section)
        self.faults.append(f"Write [{name}] once, in single brackets, with its keys below it.")
        return {}


def _report(keys: dict[str, Any], folder: Path) -> tuple[ReportKeys | None, list[KeyFault]]:
    paths = [key for key in ("logo", "templates") if isinstance(keys.get(key), str)]
    paths = [key for key in paths if not is_address(keys[key])]
    return _validate(ReportKeys, keys | {key: str(resolve(keys[key], folder)) for key in paths})


def _dataset(keys: dict[str, Any], folder: Path) -> tuple[Dataset | None, list[KeyFault]]:
    dataset, faults = _validate(Dataset, keys)
    if dataset is None:
        return None, faults + _hidden_faults(keys, faults)
    return dataset.in_folder(folder).with_threshold_files_in(folder), _design_faults(dataset)


def _origin(dataset: Dataset, number: int) -> str:
    if dataset.file is None:
        return f"dataset {number}"
    return f"dataset {number}, {readable('/'.join(dataset.file.parts[-2:]))}"


def _validate(model: type[_Model], keys: dict[str, Any]) -> tuple[_Model | None, list[KeyFault]]:
    listed = {
        key: [value] if key in _list_keys(model) and not isinstance(value, list | dict) else value
        for key, value in keys.items()
    }
    try:
        return model.model_validate(listed), []
    except ValidationError as error:
        return None, list(faults_of(error, keys, model))


def _hidden_faults(keys: dict[str, Any], known: list[KeyFault]) -> list[KeyFault]:
    """Check how the keys go together, which validation skips after a fault in any one."""
    faulty = {fault.key for fault in known}
    if faulty & _INTERLOCKED:
        return []  # without such a key, the others might only seem to disagree
    sound = {key: value for key, value in keys.items() if key not in faulty}
    dataset, faults = _validate(Dataset, sound | {"id": "id"})
    return faults if dataset is None else _design_faults(dataset)


def _design_faults(dataset: Dataset) -> list[KeyFault]:
    try:
        for each in dataset.each_measure():
            each.check_design(
                paired=each.paired_with is not None,
                compared=each.compare is not None,
                cluster=each.cluster is not None,
                strata=each.strata is not None,
                weighted=each.weights is not None,
            )
    except ManifestError as error:
        return [KeyFault(None, line) for line in str(error).splitlines()]
    return []


@cache
def _list_keys(model: type[Keys]) -> frozenset[str]:
    def is_list(annotation: object) -> bool:
        if get_origin(annotation) in (Union, UnionType):
            return any(map(is_list, get_args(annotation)))
        return get_origin(annotation) is tuple and ... in get_args(annotation)  # not a range

    return frozenset(key for key, field in model.model_fields.items() if is_list(field.annotation))


def _misplaced(name: str) -> str:
    if name in Dataset.model_fields:
        return f"`{name}` stands above every section. Move it under [[dataset]] or [defaults]."
    if name in ReportKeys.model_fields:
        return f"`{name}` stands above every section. Move it under [report]."
    return (
        f'"{name}" is not a section.{did_you_mean(name, _SECTIONS)}'
        " The sections are [report], [defaults] and [[dataset]]."
    )
