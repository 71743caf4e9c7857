"""A result as Python's users meet it: short to print, and ready to tabulate and plot."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from .. import stages
from ..decide.planning import question_for
from ..figure_data import figure_data_of
from ..manifest import Dataset
from ..model.results import Result
from ..model.samples import Floats, Group, Source
from ..render import display
from ..render.views import ResultView, views_of
from ..render.views.view import UNNAMED
from ..render.wording.messages import worded
from ..statistics import statistic_named

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

NO_DATASET = Dataset.model_construct(id="analysis")


class Analysis(Result):
    """One statistic of one group. It keeps its data, to redraw the resamples on demand."""

    _data: Group | None = None  # None after `dataclasses.replace`
    _dataset: Dataset = NO_DATASET
    _source: Source = UNNAMED

    @classmethod
    def of(cls, result: Result, data: Group, dataset: Dataset, source: Source) -> Analysis:
        analysis = object.__new__(cls)
        vars(analysis).update(vars(worded(result, source.parts)))
        vars(analysis).update(_data=data, _dataset=dataset, _source=source)
        if result.replicates is None:
            del vars(analysis)["replicates"]
        return analysis

    @cached_property
    def replicates(self) -> Floats | None:
        """The sorted replicates. A report on many groups would run out of memory keeping them."""
        if self._data is None or self.status != "ok":
            return None
        statistic = statistic_named(self.statistic, self._dataset.trim)
        question = question_for(self._data, self._dataset, statistic, False, cross_check=False)
        question = replace(question, resamples=self.resamples)
        return stages.estimate([self._data], question, None)[0].result.replicates

    def to_frame(self) -> pd.DataFrame:
        """Return a DataFrame of one row: labels, statistic, n, estimate, lower, upper, verdict."""
        return frame_of([self])

    def plot(self) -> Figure:
        """Draw the data and the bootstrap distribution, with the estimate and its limits."""
        return display.result_figure(self._view(full=True))

    def __repr__(self) -> str:
        return display.result_text(self._view())

    def _repr_html_(self) -> str:
        return display.result_html(self._view())

    def _view(self, full: bool = False) -> ResultView:
        result = replace(plain(self), replicates=self.replicates if full else None)
        if self._data is not None:
            result = replace(result, figure_data=figure_data_of(self._data, result, full))
        return views_of(self._dataset, self._source, [result])[0]


def plain(analysis: Analysis) -> Result:
    """Return it as a Result, because copying an Analysis would redraw its resamples."""
    return Result(**{key: value for key, value in vars(analysis).items() if key[0] != "_"})


def frame_of(results: Sequence[Result]) -> pd.DataFrame:
    import pandas as pd

    rows, any_standing = [], any(result.standing for result in results)
    for result in results:
        best, comparison = result.best, result.comparison
        numbers: dict[str, Any] = {}
        if comparison:
            numbers = {"baseline": comparison.baseline, "contrast": comparison.contrast}
        numbers |= {
            "statistic": str(result.statistic),
            "n": result.n,
            "estimate": result.estimate,
            "lower": best and best.lower,
            "upper": best and best.upper,
            "verdict": result.verdict,
        }
        if comparison:
            numbers["effect"] = result.effect
        if any_standing:
            numbers["standing"] = result.standing
        labels = {
            f"{name}_label" if name in numbers else name: label
            for name, label in result.group.items()
        }
        rows.append(labels | numbers)
    fullest = max(rows, key=len)  # some results may lack labels
    frame = pd.DataFrame(rows, columns=list(fullest))
    return frame.astype({"estimate": float, "lower": float, "upper": float})
