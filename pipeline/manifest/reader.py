"""From TOML tables to datasets, gathering every problem on the way."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Any, TypeVar, Union, get_args, get_origin

from pydantic import ValidationError

from ..errors import ManifestError, did_you_mean
from .dataset import Dataset, Manifest
from .ids import id_from, id_key
from .keys import Keys
from .patterns import expand, is_pattern, resolve
from .presentation import ReportKeys
from .problems import Problem, as_toml, problems_of
from .syntax import read_tables

_SECTIONS = ("report", "defaults", "dataset")
_INTERLOCKED = {"statistics", "resamples", "side", "paired_with", "compare", "baseline", "by"}
_PROBLEMS_SHOWN = 50
_Model = TypeVar("_Model", bound=Keys)


def read_manifest(path: Path) -> Manifest:
    """Read and validate a manifest. Paths come back absolute, and file patterns expanded."""
    try:
        reader = _Reader(read_tables(path), path.absolute().parent)
        report, datasets = reader.report(), reader.datasets()
    except OSError as error:
        raise ManifestError(f"{error.filename or path} cannot be read: {error.strerror}.") from None
    problems = list(dict.fromkeys(reader.problems))
    if report is not None and not problems:
        return Manifest(path.absolute(), report, datasets)
    if len(problems) == 1:
        raise ManifestError(f"{path}: {problems[0]}")
    lines = [f"{path} has {len(problems)} problems:", *problems[:_PROBLEMS_SHOWN]]
    raise ManifestError("\n- ".join(lines))


class _Reader:
    def __init__(self, tables: dict[str, Any], folder: Path) -> None:
        self.tables = tables
        self.folder = folder
        self.problems = [_misplaced(name) for name in tables if name not in _SECTIONS]
        self.defaults = self._section("defaults")

    def report(self) -> ReportKeys | None:
        keys = self._section("report")
        for key in ("logo", "templates"):
            if isinstance(keys.get(key), str):
                keys[key] = str(resolve(keys[key], self.folder))
        report, problems = _validate(ReportKeys, keys)
        self.problems += [f"[report]: {problem.text}" for problem in problems]
        return report

    def datasets(self) -> tuple[Dataset, ...]:
        entries = self.tables.get("dataset", [])
        entries = [entries] if isinstance(entries, dict) else entries
        if not isinstance(entries, list) or not all(isinstance(keys, dict) for keys in entries):
            self.problems.append("Start every dataset with a line [[dataset]].")
            return ()
        if not entries:
            self.problems.append("There is no [[dataset]]. Add one, with an `id` and a `file`.")
        datasets: list[Dataset] = []
        owners: dict[str, str] = {}
        for number, own_keys in enumerate(entries, 1):
            found = list(self._datasets_of(own_keys, number))
            datasets += found
            written = [own_keys["id"]] if isinstance(own_keys.get("id"), str) else []
            for name in [dataset.id for dataset in found] or written:
                owner = f'"{name}" (dataset {number})'
                if id_key(name) in owners:
                    self.problems.append(
                        f"The ids {owners[id_key(name)]} and {owner} would write the same files."
                        " Make them differ, by more than letter case."
                    )
                owners.setdefault(id_key(name), owner)
        return tuple(datasets)

    def _datasets_of(self, own_keys: dict[str, Any], number: int) -> Iterator[Dataset]:
        keys = self.defaults | own_keys
        if type(keys.get("id")) is int:
            keys["id"] = str(keys["id"])
        place = f"dataset {as_toml(keys['id'])}" if "id" in keys else f"dataset {number}"
        pattern = isinstance(keys.get("file"), str) and is_pattern(keys["file"], self.folder)
        dataset, problems = _validate(Dataset, {"id": "id"} | keys if pattern else keys)
        if dataset is None:
            problems += _hidden_problems(keys, problems)
        else:
            problems += _design_problems(dataset)
        files = expand(keys["file"], self.folder) if pattern else {}
        if pattern and not files:
            text = f"file = {as_toml(keys['file'])} matches no file in {self.folder}."
            problems.append(Problem("file", f"{text} Correct the pattern."))
        for key, text in problems:
            inherited = key in self.defaults and key not in own_keys
            self.problems.append(f"{'[defaults]' if inherited else place}: {text}")
        if dataset is None:
            return
        if not pattern:
            yield dataset.model_copy(update={"file": resolve(dataset.file, self.folder)})
        for name, file in files.items():
            identifier = id_from(f"{keys.get('id', '')} {name}")
            title = dataset.title and f"{dataset.title}: {name}"
            yield dataset.model_copy(update={"id": identifier, "file": file, "title": title})

    def _section(self, name: str) -> dict[str, Any]:
        section = self.tables.get(name, {})
        if isinstance(section, dict):
            return dict(section)
        self.problems.append(f"Write [{name}] once, in single brackets, with its keys below it.")
        return {}


def _validate(model: type[_Model], keys: dict[str, Any]) -> tuple[_Model | None, list[Problem]]:
    listed = {
        key: [value] if key in _list_keys(model) and not isinstance(value, list | dict) else value
        for key, value in keys.items()
    }
    try:
        return model.model_validate(listed), []
    except ValidationError as error:
        return None, list(problems_of(error, keys, model))


def _hidden_problems(keys: dict[str, Any], known: list[Problem]) -> list[Problem]:
    """Check how the keys go together, which validation skips after a fault in any one."""
    faulty = {problem.key for problem in known}
    if faulty & _INTERLOCKED:
        return []  # without such a key, the others might only seem to disagree
    sound = {key: value for key, value in keys.items() if key not in faulty}
    dataset, problems = _validate(Dataset, sound | {"id": "id", "file": "file"})
    return problems if dataset is None else _design_problems(dataset)


def _design_problems(dataset: Dataset) -> list[Problem]:
    try:
        dataset.check_design(
            paired=dataset.paired_with is not None,
            compared=dataset.compare is not None,
            cluster=dataset.cluster is not None,
            strata=dataset.strata is not None,
        )
    except ManifestError as error:
        return [Problem(None, line) for line in str(error).splitlines()]
    return []


@cache
def _list_keys(model: type[Keys]) -> frozenset[str]:
    def is_list(annotation: object) -> bool:
        if get_origin(annotation) in (Union, UnionType):
            return any(map(is_list, get_args(annotation)))
        return get_origin(annotation) is tuple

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
