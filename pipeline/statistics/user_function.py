"""The user's own function as a statistic."""

import inspect
import reprlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Self

import numpy as np

from ..bootstrap.designs import Design
from ..bootstrap.draws import draw_units
from ..bootstrap.estimator import Estimates, Estimator
from ..bootstrap.streams import Stream
from ..errors import DataError
from ..model.samples import Floats, Ints, Sample
from .definitions import Statistic

_ROWS_COMPARED = 8


class FunctionName(str):
    """The name of a user's function. No catalogue lists it, so it carries its definition."""

    definition: Statistic

    def __reduce__(self) -> tuple[Callable[..., str], tuple[str, bool]]:
        """A result can be stored, and printed again, even if its function cannot."""
        return _restored, (str(self), self.definition.paired)

    def __deepcopy__(self, memo: object) -> Self:
        return self


def _restored(name: str, paired: bool) -> FunctionName:
    def lost(*columns: Floats) -> float:
        raise DataError("The function was not stored with its result.")

    return _defined(name, lost, paired)


def name_functions(statistics: Sequence[Any], paired: bool) -> list[Any]:
    """Put a name in the place of each function. Those that share one are numbered."""
    names = {id(each): _name_of(each) for each in statistics if callable(each)}
    uses, seen = Counter(names.values()), Counter[str]()
    for key, name in names.items():
        if uses[name] > 1:
            seen[name] += 1
            names[key] = name.replace("<lambda>", "statistic").replace("(", f"_{seen[name]}(", 1)
    return [
        _defined(names[id(each)], each, paired) if callable(each) else each for each in statistics
    ]


def _name_of(function: Callable[..., Any]) -> str:
    """Return a name such as "spread()", or for a partial "percentile(q=90)"."""
    fixed = []
    if isinstance(function, partial) and not hasattr(function, "__name__"):
        fixed = [f"{key}={reprlib.repr(value)}" for key, value in function.keywords.items()]
        function = function.func
    return f"{getattr(function, '__name__', 'statistic')}({', '.join(fixed)})"


def _defined(text: str, function: Callable[..., Any], paired: bool) -> FunctionName:
    name = FunctionName(text)
    bare, _, fixed = text.removesuffix(")").partition("(")
    label = bare.replace("_", " ") if bare.isidentifier() else "statistic"

    def scipy_form(*columns: Floats, axis: int) -> Floats:
        moved = [np.moveaxis(column, axis, -1) for column in columns]
        stacks = [np.array(each).reshape(-1, each.shape[-1]) for each in moved]
        return _Caller(function).stacked(stacks).reshape(moved[0].shape[:-1])[()]

    name.definition = Statistic(
        name,
        f"{label} ({fixed})" if fixed else label,
        f"your own function, {text.removesuffix('()')}",
        lambda sample, design, studentized: _UserFunction(function, sample, design),
        scipy_form,
        subject="{label} of {x} and {y}" if paired else "{label} of {x}",
        unit="none",
        paired=paired,
        error_formula=None,
        user_defined=True,
    )
    return name


class _Caller:
    """Calls the function on one array, or two of pairs. It may change the arrays that it gets."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        try:
            axis = inspect.signature(function).parameters.get("axis")
        except ValueError:  # built-in functions such as max have no signature
            axis = None
        self._single = {"axis": -1} if axis and axis.default is axis.empty else {}
        self._takes_stacks: bool | None = None if axis else False  # None until it has been tried

    def each(self, samples: Iterable[Sequence[Floats]]) -> Floats:
        try:
            values = [
                self._function(*columns, **self._single) if len(columns[0]) else np.nan
                for columns in samples
            ]
        except Exception as error:
            error.add_note(
                "bootreport calls your function on the data and on each resample, as one NumPy"
                " array, or two with paired_with. Return NaN where it has no value."
            )
            raise
        return _numbers(values, len(values))

    def stacked(self, stacks: Sequence[Floats]) -> Floats:
        """Return a number for each row, from a single call if the function is fit for that."""
        if self._takes_stacks is None and len(stacks[0]) > 1:
            self._takes_stacks = self._keeps_rows_apart([each[:_ROWS_COMPARED] for each in stacks])
        if self._takes_stacks:
            return _numbers(self._function(*stacks, axis=-1), len(stacks[0]))
        return self.each(zip(*stacks, strict=True))

    def _keeps_rows_apart(self, stacks: Sequence[Floats]) -> bool:
        """Test that a call with `axis` gives what single calls do.

        Where one step leaves it out, as x.mean(axis) / x.std() does, the resamples are pooled.
        """
        alone = self.each(zip(*map(np.copy, stacks), strict=True))
        with suppress(Exception):
            together = _numbers(self._function(*map(np.copy, stacks), axis=-1), len(alone))
            # Rounding is small beside the resamples' spread, though not beside a value near zero.
            finite = alone[np.isfinite(alone)]
            return np.allclose(together, alone, 1e-12, 1e-7 * np.ptp(finite), equal_nan=True)
        return False


class _UserFunction(Estimator):
    def __init__(self, function: Callable[..., Any], sample: Sample, design: Design) -> None:
        super().__init__(design)
        self._caller = _Caller(function)
        self._columns = [values[0] for values in sample.variables]

    def weighted(self, counts: Ints) -> Estimates:
        samples = ([column.repeat(held) for column in self._columns] for held in counts)
        return Estimates(self._caller.each(samples)[None])

    def replicates(self, stream: Stream, resamples: int, threads: int | None) -> Estimates:
        """Call the function from one thread, since it need not be safe in several."""
        if self.design.summary.clusters or any(self.design.absent):
            return super().replicates(stream, resamples, threads=1)

        def chunk(first: int, count: int) -> Estimates:
            rows = draw_units(self.design, stream, first, count)
            drawn = [column.take(rows) for column in self._columns]
            return Estimates(self._caller.stacked(drawn)[None])

        return self.in_chunks(chunk, resamples, threads=1)


def _numbers(values: Any, count: int) -> Floats:
    try:
        return np.asarray(values, dtype=float).reshape(count)
    except (TypeError, ValueError):
        raise DataError("The statistic's function must return one number for a sample.") from None
