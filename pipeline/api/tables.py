"""`bootreport.report`: one dataset of a manifest, from a DataFrame or a file."""

from __future__ import annotations

import os
import warnings
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from .. import stages
from ..errors import ManifestError, OutputError
from ..load import read_source, source_paths
from ..manifest import Dataset, read_keys
from ..manifest.ids import id_from
from ..manifest.keys import as_list
from ..model.samples import Loaded, Source
from ..parts import parts_of
from ..render import Theme, display, read_theme, render_report
from ..render.sections.opening import opening
from ..render.sections.trial_design import mismatches_in
from ..render.views import Views, views_of
from ..render.wording.messages import worded_source
from ..statistics.user_function import name_functions
from .analysis import Analysis, frame_of, plain

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_FORMATS = ("pdf", "html", "json", "xlsx")


@dataclass(frozen=True, repr=False)
class Report:
    """What `report` found."""

    results: list[Analysis]  # one for each group and statistic
    source: Source  # how the table was read: its rows used and left out, and its notes
    dataset: Dataset
    theme: Theme
    parts: dict[str, Report]  # with `split`, each label's own report
    _inputs: list[Path]

    @property
    def answer(self) -> str:
        """The few sentences that open the report."""
        return opening(self._views).plain_text

    def to_frame(self) -> pd.DataFrame:
        """Return a row for each result: labels, statistic, n, estimate, lower, upper, verdict."""
        return frame_of(self.results)

    def plot(self) -> Figure:
        """Draw the picture of the report's first page."""
        return display.report_figure(self._views)

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the report, and return its path.

        Parameters
        ----------
        path : str or Path
            It ends in .pdf, .html, .json or .xlsx. A file there is replaced, unless it is one of
            those that the report was made from. With `split`, each part is written beside it, with
            its label added to the name.
        """
        path = Path(path).expanduser()
        if (kind := path.suffix.lower().removeprefix(".")) not in _FORMATS:
            raise ManifestError(f"{path.name} must end in one of .{', .'.join(_FORMATS)}.")
        if path.exists() and any(each.exists() and path.samefile(each) for each in self._inputs):
            raise OutputError(f"{path} is an input of this report. Save it under another name.")
        results = list(map(plain, self.results))
        made = render_report(self.dataset, self.source, results, self.theme, [kind], alone=True)
        if made.incomplete:
            raise OutputError(made.incomplete)
        for text in made.warnings:
            warnings.warn(text, stacklevel=2)
        target = path.resolve()
        with TemporaryDirectory(dir=target.parent) as folder:  # a full disk keeps the old report
            (draft := Path(folder, "draft")).write_bytes(made.files[kind])
            draft.replace(target)
        for label, part in self.parts.items():
            ending = id_from(f"part {label}").removeprefix("part")  # as a run ends the part's id
            part.save(path.with_stem(path.stem + ending))
        return path

    def __repr__(self) -> str:
        return display.report_text(self._views)

    def _repr_html_(self) -> str:
        return display.report_html(self._views)

    @property
    def _views(self) -> Views:
        return views_of(self.dataset, self.source, list(map(plain, self.results)))


def report(
    data: pd.DataFrame | pd.Series[Any] | str | os.PathLike[str] | None = None,
    *,
    threads: int | None = None,
    **keys: Any,
) -> Report:
    """Analyse a table as the command would, with the same checks and the same digits.

    Parameters
    ----------
    data : DataFrame, Series or path
        The table; a Polars or Arrow one will do. Leave it out to name a `database`.
    threads : int, optional
        The most threads to use; by default, all cores. It changes no digit.
    **keys
        Any key of a manifest's `[[dataset]]` or `[report]`, such as `column="lead"`, `by="site"`,
        `threshold=10` or `paper="Letter"`. `statistics` may also hold your own functions, as in
        `analyze`.

    Returns
    -------
    Report
        With `results`, `to_frame`, `plot` and `save`.

    Raises
    ------
    ManifestError
        If a key is unknown, or the keys make no sense together.
    DataError
        If the table cannot be read or is in doubt. The message names the key that settles it.
    """
    given = {key: value for key, value in keys.items() if value is not None}
    for key in ("file", "database"):
        if key in given and data is not None:
            raise ManifestError(f"`{key}` names other data than those given. Leave one out.")
    frame = None
    if isinstance(data, str | os.PathLike):
        given["file"] = os.fspath(data)
    elif data is not None:
        frame = _frame(data)
        if frame.shape[1] == 1 and "measure" not in given:
            given.setdefault("column", frame.columns[0])  # whatever numbers its index holds
    given = {key: _as_in_manifest(key, value, frame) for key, value in given.items()}
    dataset, look = read_keys({"id": "report"} | _with_named_functions(given), Path.cwd())
    theme, inputs = read_theme(look), [*source_paths(dataset), *look.files]
    loaded = stages.load(dataset, read_source(dataset, frame))
    if not given.keys() & {"id", "title", "label"}:
        title = "Report" if dataset.several_measures else loaded.source.column
        dataset = dataset.model_copy(update={"title": title})
    return _report(dataset, loaded, theme, inputs, threads)


def _report(
    dataset: Dataset, loaded: Loaded, theme: Theme, inputs: list[Path], threads: int | None
) -> Report:
    results = stages.run(stages.analysis_steps(dataset, loaded.groups, pictures=True), threads)
    groups = {group.key: group for group in loaded.groups}
    # The other notes are the report's to show, but no result is read without this one.
    origin = replace(loaded.source, notes=mismatches_in(loaded.source.notes))
    analyses = [
        Analysis.of(result, groups[result.key], dataset.for_group(result.group), origin)
        for result in results
    ]
    parts = {
        part.label: _report(part.dataset, part.loaded, theme, inputs, threads)
        for part in parts_of(dataset, loaded)
    }
    return Report(analyses, worded_source(loaded.source), dataset, theme, parts, inputs)


def _frame(data: Any) -> pd.DataFrame:
    import pandas as pd

    table = data.to_pandas() if hasattr(type(data), "to_pandas") else data
    if isinstance(table, pd.Series):
        return table.to_frame("value" if table.name is None else table.name)
    if not isinstance(table, pd.DataFrame):
        raise ManifestError(
            f"report takes a DataFrame or a path, not {type(data).__name__}. Name groups with `by`,"
            " and give a list or an array to bootreport.analyze."
        )
    return table


def _as_in_manifest(key: str, value: Any, frame: pd.DataFrame | None) -> Any:
    """Convert a Series of thresholds, or the tuple that names a column, to a manifest's form."""
    import pandas as pd

    if isinstance(value, pd.Series) and key in ("threshold", "unit"):
        if not value.index.is_unique:
            raise ManifestError(f"The index of `{key}` repeats a label. Give each group one.")
        return value.dropna().to_dict()
    if frame is None:
        return value
    is_column = hasattr(value, "dtype") and getattr(value, "shape", ()) == (len(frame),)
    if is_column and key != "missing" and not frame.columns.isin(value).any():
        raise ManifestError(
            f"`{key}` takes the names of columns, not their values. Add those as a column first."
        )
    return _flattened(value, frame.columns) if frame.columns.nlevels > 1 else value


def _flattened(value: Any, columns: pd.Index[Any]) -> Any:
    """Replace each tuple that names a column of several levels by its title."""
    from ..load.readers.arrow import title_of

    if isinstance(value, tuple) and value in list(columns):
        return title_of(value)
    if isinstance(value, dict):
        return {_flattened(key, columns): _flattened(item, columns) for key, item in value.items()}
    if isinstance(value, list | tuple | type(columns)):
        return [_flattened(item, columns) for item in value]
    return value


def _with_named_functions(keys: dict[str, Any], paired: bool = False) -> dict[str, Any]:
    """Name each of the user's functions, in the dataset and in its measures."""
    paired = paired or "paired_with" in keys
    named, statistics = dict(keys), as_list(keys.get("statistics"))
    has_functions = any(map(callable, statistics))
    if has_functions:
        named["statistics"] = name_functions(statistics, paired)
    if "measure" in keys:
        named["measure"] = []
        for measure in as_list(keys["measure"]):
            if isinstance(measure, dict):
                if has_functions and "paired_with" in measure:  # it gets them as functions of pairs
                    measure = {"statistics": statistics} | measure
                measure = _with_named_functions(measure, paired)
            named["measure"].append(measure)
    return named
