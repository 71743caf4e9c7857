"""Signs that some values are only limits, where no key and no convention says so."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np

from ...manifest import Dataset
from ...model.samples import Bools, Floats, Ints
from ..account import RowAccount
from ..ambiguity import Ambiguity, Keys, ignoring, leaving_out
from ..clean.censoring import Censoring
from ..clean.labelling import BLANK, labels_in
from ..clean.numbers import Numbers
from ..notation import QUALIFIED, Kind, listed, quoted, read_cell
from ..roles import codes, titles
from ..roles.conventions import Role, probe
from ..roles.lookup import Columns
from ..roles.ownership import Metadata

_FEWEST_ALIGNED = 3
_COLUMNS_COMPARED = 20


@dataclass(frozen=True)
class CensoringChecks:
    account: RowAccount
    numbers: Numbers
    marks: Censoring
    metadata: Metadata
    columns: Columns
    keys: Dataset

    def check(self) -> None:
        """Raise the first doubt about these values, since its answer may settle the others."""
        if "condition" in self.metadata.named or self.keys.has_outcomes:
            return
        if (doubt := next(self._doubts(), None)) is None:
            return
        value = self._name(self.numbers.column)
        if self.keys.several_measures:  # the keys would hold for the other measures too
            (case, keys), *others = doubt.answers.items()
            alone = {f"{case}, give {quoted(value)} a dataset of its own": {"column": value} | keys}
            doubt = replace(doubt, answers=alone | dict(others))
        self.account.trip(("censoring", value), replace(doubt, measure=value))

    def _doubts(self) -> Iterator[Ambiguity]:
        yield from self._stray_codes()
        yield from self._stray_flags()
        if not self.keys.ignore_flags:
            yield from self._twin()
            if not self._is_flagged:
                yield from self._lining_up()
                yield from self._labelled_gaps()
                yield from self._stand_ins()
            yield from self._remarks()
        yield from self._unknown_codes()

    @cached_property
    def _is_flagged(self) -> bool:
        return bool(self.keys.detected or self.metadata.of(Role.FLAGS))

    @cached_property
    def _limits(self) -> list[int]:
        return self.metadata.of(Role.LIMIT) + self.metadata.doubtful.get(Role.LIMIT, [])

    @cached_property
    def _candidates(self) -> list[int]:
        """List the columns that may hold limits, whatever their titles."""
        profile = self.columns.profile
        unused = filter(self.columns.unused.__contains__, profile.numeric)
        others = (at for at in unused if not (profile.tally(at)["0"] or self.keys.several_measures))
        return [*self._limits, *islice(others, _COLUMNS_COMPARED)]

    @cached_property
    def _unmarked(self) -> Bools:
        return self.account.kept & ~self.marks.any

    def _name(self, column: int) -> str:
        return self.account.table.name(column)

    def _rows(self, column: int, test: Callable[[str], object]) -> Bools:
        return self._unmarked & self.account.table.cells(column).where(test)

    def _numbers(self, column: int, positions: Ints | None = None) -> Floats:
        return self.account.table.plain_numbers(column, self.numbers.mark or ".", positions)

    def _condition(self, column: int, rows: Bools) -> Keys:
        """Give the condition that these rows' labels meet, with any that `censored` has."""
        name, given = self._name(column), self.keys.censored
        known = given[name].one_of if isinstance(given, dict) and name in given else ()
        labels = [*known, *labels_in(self.account.table, column, rows)]
        return {name: labels if len(labels) > 1 else labels[0]}

    def _doubt(self, finding: str, rows: Bools, keys: Keys, column: int, likely: bool) -> Ambiguity:
        answers = {"If they are non-detects": keys, "If not": ignoring(self._name(column))}
        return Ambiguity(f"{finding} ({self.account.name(rows)}).", answers, likely)

    def _stray_codes(self) -> Iterator[Ambiguity]:
        """Find signs and codes that may be labels, or be about another column."""
        for column in self.metadata.doubtful.get(Role.CODES, ()):
            if self.metadata.of(Role.CODES) and self.columns.profile.texts(column) == ["U"]:
                continue  # the values have qualifiers of their own
            if (rows := self._rows(column, lambda t: codes.qualifier_kind(t) in QUALIFIED)).any():
                name, value = self._name(column), quoted(self._name(self.numbers.column))
                finding = f"{quoted(name)} may mark non-detects or rejected results in {value}"
                answers = {"If it does": {"qualifier": name}, "If not": ignoring(name)}
                yield Ambiguity(
                    f"{finding} ({self.account.name(rows)}).", answers, self.columns.is_chemistry
                )

    def _stray_flags(self) -> Iterator[Ambiguity]:
        for column in self.metadata.doubtful.get(Role.FLAGS, ()):
            is_yes = self._rows(column, lambda t: codes.flag_word(t) in codes.YES | codes.TICKS)
            is_no = self._rows(column, lambda t: codes.flag_word(t) in codes.NO)
            if (rows := is_no if self.columns.profile.yes_detects(column) else is_yes).any():
                name, value = self._name(column), self._name(self.numbers.column)
                is_over = titles.flags_overrange(name, value)
                noun = "values that are larger than shown" if is_over else "non-detects"
                answers = {
                    f"If those rows are {noun}": {"censored": self._condition(column, rows)},
                    "If the other rows are": {"detected": self._condition(column, rows)},
                    "If neither": ignoring(name),
                }
                finding = f"{quoted(name)} may mark {noun} in {quoted(value)}"
                yield Ambiguity(f"{finding} ({self.account.name(rows)}).", answers, not is_over)

    def _unknown_codes(self) -> Iterator[Ambiguity]:
        """A code is a detect's where a flag, a column of signs or a lower limit shows that."""
        table, found = self.account.table, self.metadata.of(Role.CODES)
        signs = [at for at in found if self.columns.profile.tally(at)["<"]]
        for column in found:
            name, is_named = self._name(column), column in self.metadata.named.values()
            rows = self._rows(column, lambda text: codes.qualifier_kind(text) == Kind.TEXT)
            rows &= self.numbers.are(Kind.NUMBER) & (is_named or titles.has(name, titles.ROLE))
            if not rows.any():
                continue
            limits = [*map(self._numbers, self.metadata.of(Role.LIMIT))]
            unsure = ~(self.numbers.values > np.fmax.reduce(limits, initial=np.nan))
            unsure &= self._rows(column, str.isdigit if is_named else lambda text: len(text) < 6)
            unsure &= not (self._is_flagged or (signs and column not in signs))
            unsure |= self._rows(column, codes.MAY_REJECT.search) & (not is_named)
            if column in self.columns.named.values() or not (unsure := rows & unsure).any():
                self.account.note(
                    "unknown_qualifier", column=name, codes=labels_in(table, column, rows)
                )
                continue
            labels = labels_in(table, column, unsure)
            answers: dict[str, Keys] = {
                "If they mark usable detects": {"qualifier": name},
                "For those that mark non-detects": {"censored": self._condition(column, unsure)},
                "For those that reject a result": leaving_out(name, labels),
            }
            if any(map(str.isdigit, labels)):
                del answers["If they mark usable detects"]
                answers["If none does, remove any `qualifier`, and set"] = ignoring(name)
            finding = f"The codes {listed(labels)} in {quoted(name)} are not known"
            yield Ambiguity(f"{finding} ({self.account.name(unsure)}).", answers, likely=False)

    def _twin(self) -> Iterator[Ambiguity]:
        """Find another column with the same results, and the signs that these have lost."""
        own = self.numbers.column
        for column in (at for at in self.columns.with_signs[:_COLUMNS_COMPARED] if at != own):
            lost = self._rows(column, lambda text: read_cell(text).kind in QUALIFIED)
            rest = probe(np.flatnonzero(self._unmarked & ~lost & self.numbers.are(Kind.NUMBER)))
            values, name = self.numbers.values[rest], self._name(column)
            is_varied = lost.any() and len(np.unique(values)) > _FEWEST_ALIGNED
            if is_varied and np.mean(self._numbers(column, rest) == values) > 0.9:
                finding = f"{quoted(name)} repeats {quoted(self._name(own))}, but some as limits"
                yield self._doubt(finding, lost, {"column": name}, column, likely=True)

    def _remarks(self) -> Iterator[Ambiguity]:
        profile, speaks = self.columns.profile, codes.SPEAKS_OF_NON_DETECT.search
        is_marked = self._is_flagged or self.marks.below.any()
        for column in self.columns.unused_labels if self.columns.is_chemistry else ():
            if any(map(speaks, profile.texts(column))) and not profile.namesakes(column):
                rows = self._rows(column, speaks)
                if (rows := rows & self.numbers.are(Kind.MISSING) if is_marked else rows).any():
                    finding = f"{quoted(self._name(column))} speaks of non-detects"
                    keys = {"censored": self._condition(column, rows)}
                    yield self._doubt(finding, rows, keys, column, likely=False)

    def _stand_ins(self) -> Iterator[Ambiguity]:
        """Find negatives of the limit; or zeros and gaps beside it, where nothing is marked."""
        values, own = self.numbers.values, self._name(self.numbers.column)
        is_marked = self.marks.below.any() or self.metadata.of(Role.CODES) or self.keys.limit
        for column in self._limits:
            limits, name = self._numbers(column), self._name(column)
            beside = self._unmarked & (limits > 0)
            if np.count_nonzero(rows := beside & (values == -limits)) >= _FEWEST_ALIGNED:
                keys = {"censored": {own: {"below": 0}}, "limit": name}
                finding = f"Some values are the negatives of the limits in {quoted(name)}"
                yield self._doubt(finding, rows, keys, column, likely=True)
            rows = beside & (self.numbers.are(Kind.MISSING) | (values == 0))
            if not is_marked and np.count_nonzero(rows) >= _FEWEST_ALIGNED:
                keys = {"censored": self._condition(self.numbers.column, rows), "limit": name}
                finding = f"Some values are zero or empty beside a limit in {quoted(name)}"
                yield self._doubt(finding, rows, keys, column, likely=True)

    def _labelled_gaps(self) -> Iterator[Ambiguity]:
        """Find a label that stands for the empty values, beside numbers that the others exceed."""
        values, table = self.numbers.values, self.account.table
        gaps = self._unmarked & (self.numbers.are(Kind.MISSING) | (values == 0))
        if (
            np.count_nonzero(gaps) < _FEWEST_ALIGNED
            or not (self.columns.is_chemistry or self._limits)
            or self.marks.below.any()
        ):
            return
        given = probe(np.flatnonzero(self._unmarked & (values > 0)))
        for column in self.columns.with_few_labels if len(given) else ():
            labels = {*labels_in(table, column, gaps)}
            is_own = len(labels) == 1 and labels.isdisjoint(table.pick(column, given).texts())
            if not is_own or BLANK in labels or read_cell(min(labels)).kind == Kind.MISSING:
                continue
            for limit in (at for at in self._candidates if at != column):
                is_under = np.mean(values[given] >= self._numbers(limit, given)) > 0.9
                if is_under and (self._numbers(limit, np.flatnonzero(gaps)) > 0).all():
                    keys = {"censored": self._condition(column, gaps), "limit": self._name(limit)}
                    finding = f"The value is empty or zero wherever {quoted(self._name(column))} is"
                    finding += f" {quoted(min(labels))}"
                    yield self._doubt(finding, gaps, keys, column, likely=limit in self._limits)

    def _lining_up(self) -> Iterator[Ambiguity]:
        """Find a label, in any language, whose values are those of a column of limits."""
        profile, table, own = self.columns.profile, self.account.table, self.numbers.column
        few = [at for at in self.columns.with_few_labels if profile.namesakes(at) in ([], [own])]
        if not few:
            return
        rows = probe(np.flatnonzero(self._unmarked & (self.numbers.values > 0)))
        values, limits = self.numbers.values[rows], self._limits_met(rows)
        at_limit = np.logical_or.reduce([_equal(values, each) for each in limits.values()])
        found: dict[int, list[int]] = {}
        for column in (at for at in few if at not in limits):
            labels = table.cells(column).codes[rows]
            lined = [
                code
                for code in np.unique(labels).tolist()
                if (
                    at_limit[labels == code].mean() >= 0.8
                    if limits
                    else self._repeat(column, values, labels == code)
                )
                if not str(table.cells(column).distinct[code]).startswith(("J", "="))
            ]
            rest = ~np.isin(labels, lined)
            if 1 < np.sum(~rest) < len(rest) and np.mean((at_limit & rest)[rest]) < 0.3:
                found[column] = lined
        if not found:
            return
        marking = {at: self._unmarked & np.isin(table.cells(at).codes, found[at]) for at in found}
        column = max(found, key=lambda at: (marking[at].sum(), at not in profile.numeric))
        keys: Keys = {"censored": self._condition(column, marking[column])}
        how = f"follow {listed([*map(self._name, limits)])}" if limits else "repeat, as limits do"
        for limit, given in limits.items():
            if (2 * values == given)[marking[column][rows]].mean() > 0.5:
                keys["limit"] = self._name(limit)
        labels_shown = listed(labels_in(table, column, marking[column]))
        finding = f"Where {quoted(self._name(column))} is {labels_shown}, the values {how}"
        yield self._doubt(finding, marking[column], keys, column, likely=bool(limits))

    def _limits_met(self, rows: Ints) -> dict[int, Floats]:
        """Find columns that some values equal. Limits repeat, and other values lie over them."""
        values, own, found = self.numbers.values[rows], self._limits, {}
        for column in self._candidates:
            equal = _equal(values, limits := self._numbers(column, rows))
            others = limits[~equal & ~np.isnan(limits)]
            repeats = column in own or len(np.unique(others)) <= max(len(others) / 2, 1)
            if 1 < equal.sum() < len(rows) and repeats:
                found[column] = limits
        rest = ~np.logical_or.reduce(
            [np.zeros(len(rows), bool), *(_equal(values, each) for each in found.values())]
        )
        under = (values < np.fmin.reduce([*found.values()], initial=np.nan))[rest]
        first = values[rest][:20]
        is_varied = 3 * len(np.unique(first)) > 2 * len(first) > 8 and under.mean() < 0.25
        return found if rest.any() and (found.keys() & own or is_varied) else {}

    def _repeat(self, column: int, values: Floats, own: Bools) -> bool:
        """Without a column of limits, tell a flag under which the values repeat and others vary."""
        side, rest, title = values[own], values[~own], self._name(column)
        count = min(len(side), len(rest), 200)
        is_flag = len(self.columns.profile.tally(column)) <= 3 and not titles.has(
            title, titles.PLACE
        )
        is_settled = self.marks.below.any() or self.keys.qualifier or self._limits
        if count < _FEWEST_ALIGNED or not is_flag or is_settled:
            return False
        distinct, varied = len(np.unique(side[:count])), len(np.unique(rest[:count]))
        if self.columns.is_chemistry:
            return distinct * (2 if distinct <= _FEWEST_ALIGNED else 5) < varied
        return count > 4 and 2 * varied > count and side.max() == side.min() < rest.min()


def _equal(values: Floats, limits: Floats) -> Bools:
    """Half the limit often stands in for a non-detect."""
    equal: Bools = (values == limits) | (2 * values == limits)
    return equal
