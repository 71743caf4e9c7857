"""Signs that some values are limits or codes, where no key and no convention says so."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice

import numpy as np

from ...model.samples import Bools, Floats, Ints
from ..ambiguity import Ambiguity, Keys, ignoring, leaving_out
from ..clean.censoring import Censoring
from ..clean.labelling import BLANK, labels_in
from ..notation import QUALIFIED, Kind, listed, quoted, read_cell
from ..roles import Role, codes, probe, titles

_FEWEST_ALIGNED = 3
_COLUMNS_COMPARED = 20
_CODES_FOR_NO_VALUE = (-99999, -9999, -999.9, -999, -99)


def check_missing_code(censoring: Censoring) -> None:
    """Stop for a value such as -999 that lies far under all the others."""
    data, values, missing = censoring.data, censoring.numbers.values, censoring.data.keys.missing
    lowest = np.fmin.reduce(values, initial=np.inf, where=data.kept.all() or data.kept)
    code = next((code for code in _CODES_FOR_NO_VALUE if code == lowest), None)
    if code is not None and missing != ():
        coded = data.kept & (values == code)
        others = np.fmin.reduce(values, initial=np.inf, where=data.kept & ~coded)
        if (coded & ~censoring.below).any() and code / 3 < others:
            place = f"{data.title(censoring.numbers.column)} ({data.name(coded)})"
            answers: dict[str, Keys] = {"If it is": {"missing": [code]}}
            answers |= {} if missing else {"If it was measured": {"missing": []}}
            finding = f"The value {code} in {place} looks like a code for no value."
            data.ask(("missing", code), finding, answers)


def check_censoring(censoring: Censoring) -> None:
    """Stop for the first sign of unread non-detects, since its answer may settle the others."""
    data, keys = censoring.data, censoring.data.keys
    is_yes_or_no = keys.has_outcomes and not keys.success
    if not (censoring.metadata.is_portal or is_yes_or_no) and (found := _Signs(censoring).first()):
        value = data.table.name(censoring.numbers.column)
        answers = found.answers
        if keys.several_measures:  # the answer would hold for the other measures too
            (case, answer), *others = answers.items()
            case = f"{case}, give {quoted(value)} a dataset of its own"
            answers = {case: {"column": value} | answer} | dict(others)
        data.ask(("censoring", value), found.finding, answers, likely=found.likely, measure=value)


class _Signs:
    """The checks of one column of values. Each yields what it finds."""

    def __init__(self, censoring: Censoring) -> None:
        self.data = censoring.data
        self.numbers, self.metadata = censoring.numbers, censoring.metadata
        self.table, self.columns, self.keys = self.data.table, self.data.columns, self.data.keys
        self.profile, self.name = self.columns.profile, self.table.name
        self.values = self.numbers.values
        self.value = self.name(self.numbers.column)
        self.plain = self.data.kept & ~censoring.qualified  # the rows that pass for detects
        self.has_nondetects = censoring.below.any()
        self.is_flagged = bool(self.keys.detected or self.metadata.of(Role.FLAGS))
        self.limits = self.metadata.of(Role.LIMIT) + self.metadata.uncertain[Role.LIMIT]
        # Columns that may hold limits, whatever their titles.
        others = () if self.keys.several_measures else self.columns.unused_numbers
        positive = (at for at in others if not self.profile.tally(at)["0"])
        self.candidates = [*self.limits, *islice(positive, _COLUMNS_COMPARED)]

    @cached_property
    def gaps(self) -> Bools:
        """Return the rows whose value is empty or zero."""
        return self.plain & (self.numbers.are(Kind.MISSING) | np.equal(self.values, 0))

    def first(self) -> Ambiguity | None:
        checks = [self._other_codes, self._other_flags]
        if not self.keys.ignore_flags:
            stand_ins = [self._labelled_limits, self._labelled_gaps, self._stand_ins]
            checks += [self._copies, *([] if self.is_flagged else stand_ins), self._remarks]
        return next((found for check in [*checks, self._unknown_codes] for found in check()), None)

    def _rows(self, column: int, test: Callable[[str], object]) -> Bools:
        return self.plain & self.table.cells(column).where(test)

    def _numbers(self, column: int, positions: Ints | None = None) -> Floats:
        return self.table.plain_numbers(column, self.numbers.decimal or ".", positions)

    def _condition(self, column: int, rows: Bools) -> Keys:
        """Return the condition that these rows' labels meet, with any that `censored` has."""
        name, given = self.name(column), self.keys.censored
        known = given[name].one_of if isinstance(given, dict) and name in given else ()
        labels = [*known, *labels_in(self.table, column, rows)]
        return {name: labels if len(labels) > 1 else labels[0]}

    def _ask(self, finding: str, rows: Bools, keys: Keys, column: int, likely: bool) -> Ambiguity:
        answers = {"If they are non-detects": keys, "If not": ignoring(self.name(column))}
        return Ambiguity(f"{finding} ({self.data.name(rows)}).", answers, likely)

    def _other_codes(self) -> Iterator[Ambiguity]:
        """Find signs and codes that may be labels, or be about another column."""
        for column in self.metadata.uncertain[Role.CODES]:
            rows = self._rows(column, codes.qualifies)
            name = self.name(column)
            # Where the values have other qualifiers, a U alone may be "unfiltered".
            is_other = self.metadata.of(Role.CODES) and self.profile.texts(column) == ["U"]
            if rows.any() and not is_other:
                finding = f"{quoted(name)} may mark non-detects or rejected results in"
                finding += f" {quoted(self.value)} ({self.data.name(rows)})."
                answers = {"If it does": {"qualifier": name}, "If not": ignoring(name)}
                yield Ambiguity(finding, answers, likely=self.columns.is_chemistry)

    def _other_flags(self) -> Iterator[Ambiguity]:
        """Find flags whose meaning is open, or that may be about another column."""
        for column in self.metadata.uncertain[Role.FLAGS]:
            words = codes.NO if self.profile.yes_detects(column) else codes.YES | codes.TICKS
            texts = {t for t in self.table.cells(column).texts() if codes.flag_word(t) in words}
            if (rows := self._rows(column, texts.__contains__)).any():
                is_over = titles.flags_overrange(name := self.name(column), self.value)
                noun = "values that are larger than shown" if is_over else "non-detects"
                answers = {
                    f"If those rows are {noun}": {"censored": self._condition(column, rows)},
                    "If the other rows are": {"detected": self._condition(column, rows)},
                    "If neither": ignoring(name),
                }
                finding = f"{quoted(name)} may mark {noun} in {quoted(self.value)}"
                yield Ambiguity(f"{finding} ({self.data.name(rows)}).", answers, not is_over)

    def _unknown_codes(self) -> Iterator[Ambiguity]:
        """Find unknown qualifiers, unless a flag, a column of signs or a limit shows a detect."""
        found = self.metadata.of(Role.CODES)
        signs = [at for at in found if self.profile.tally(at)["<"]]
        for column in found:
            name = self.name(column)
            is_named = column in self.metadata.named.values()
            rows = self._rows(column, lambda text: codes.qualifier_kind(text) == Kind.TEXT)
            rows &= self.numbers.are(Kind.NUMBER) & (is_named or titles.has(name, titles.ROLE))
            if not rows.any():
                continue
            unsure = self._rows(column, codes.MAY_REJECT.search) & (not is_named)
            if not self.is_flagged and (column in signs or not signs):
                limits = [*map(self._numbers, self.metadata.of(Role.LIMIT))]
                is_over_limit = self.values > np.fmax.reduce(limits, initial=np.nan)
                is_code = self._rows(
                    column, str.isdigit if is_named else lambda text: len(text) < 6
                )
                unsure |= is_code & ~is_over_limit
            unsure &= rows
            if column in self.columns.named.values() or not unsure.any():
                labels = labels_in(self.table, column, rows)
                self.data.note("unknown_qualifier", column=name, codes=labels)
                continue
            labels = labels_in(self.table, column, unsure)
            answers: dict[str, Keys] = {
                "If they mark usable detects": {"qualifier": name},
                "For those that mark non-detects": {"censored": self._condition(column, unsure)},
                "For those that reject a result": leaving_out(name, labels),
            }
            if any(map(str.isdigit, labels)):
                del answers["If they mark usable detects"]
                answers["If none does, remove any `qualifier`, and set"] = ignoring(name)
            finding = f"The codes {listed(labels)} in {quoted(name)} are not known"
            yield Ambiguity(f"{finding} ({self.data.name(unsure)}).", answers, likely=False)

    def _copies(self) -> Iterator[Ambiguity]:
        """Find another column with the same results, and with the signs that these have lost."""
        for column in self.profile.with_signs[:_COLUMNS_COMPARED]:
            if column == self.numbers.column:
                continue
            lost = self._rows(column, lambda text: read_cell(text).kind in QUALIFIED)
            rest = probe(np.flatnonzero(self.plain & ~lost & self.numbers.are(Kind.NUMBER)))
            values, name = self.values[rest], self.name(column)
            is_varied = lost.any() and len(np.unique(values)) > _FEWEST_ALIGNED
            if is_varied and np.mean(self._numbers(column, rest) == values) > 0.9:
                finding = f"{quoted(name)} repeats {quoted(self.value)}, but some as limits"
                yield self._ask(finding, lost, {"column": name}, column, likely=True)

    def _remarks(self) -> Iterator[Ambiguity]:
        """Find a laboratory's remarks that speak of non-detects."""
        speaks = codes.SPEAKS_OF_NON_DETECT.search
        for column in self.columns.unused_labels if self.columns.is_chemistry else ():
            if any(map(speaks, self.profile.texts(column))) and not self.profile.namesakes(column):
                rows = self._rows(column, speaks)
                if self.is_flagged or self.has_nondetects:
                    rows &= self.numbers.are(Kind.MISSING)
                if rows.any():
                    finding = f"{self.data.title(column)} speaks of non-detects"
                    keys = {"censored": self._condition(column, rows)}
                    yield self._ask(finding, rows, keys, column, likely=False)

    def _stand_ins(self) -> Iterator[Ambiguity]:
        """Find negatives of the limit; or zeros and gaps beside it, where nothing is qualified."""
        is_qualified = self.has_nondetects or self.metadata.of(Role.CODES) or self.keys.limit
        for column in self.limits:
            negative = self.plain & (self.values < 0)
            limits, name = self._numbers(column), self.name(column)
            rows = negative & (self.values == -limits)
            if rows.any() and rows.sum() >= min(_FEWEST_ALIGNED, negative.sum()):
                keys = {"censored": {self.value: {"below": 0}}, "limit": name}
                finding = f"Some values are the negatives of the limits in {quoted(name)}"
                yield self._ask(finding, rows, keys, column, likely=True)
            if not is_qualified and (rows := self.gaps & (limits > 0)).sum() >= _FEWEST_ALIGNED:
                keys = {"censored": self._condition(self.numbers.column, rows), "limit": name}
                finding = f"Some values are zero or empty beside a limit in {quoted(name)}"
                yield self._ask(finding, rows, keys, column, likely=True)

    def _labelled_gaps(self) -> Iterator[Ambiguity]:
        """Find a label that stands for the empty values, beside numbers that the others exceed."""
        is_laboratory = self.limits or self.columns.is_chemistry
        if self.has_nondetects or not (self.candidates and is_laboratory):
            return
        gaps = np.flatnonzero(self.gaps)
        given = probe(np.flatnonzero(self.plain & (self.values > 0)))
        if len(gaps) < _FEWEST_ALIGNED or not len(given):
            return
        for column in self.columns.with_few_labels:
            label, *others = labels_in(self.table, column, self.gaps)
            is_empty = label == BLANK or read_cell(label).kind == Kind.MISSING
            if others or is_empty or label in self.table.pick(column, given).texts():
                continue
            for limit in (at for at in self.candidates if at != column):
                is_under = np.mean(self.values[given] >= self._numbers(limit, given)) > 0.9
                if is_under and (self._numbers(limit, gaps) > 0).all():
                    keys: Keys = {"censored": self._condition(column, self.gaps)}
                    keys["limit"] = self.name(limit)
                    finding = f"The value is empty or zero wherever {self.data.title(column)} is"
                    finding += f" {quoted(label)}"
                    yield self._ask(finding, self.gaps, keys, column, likely=limit in self.limits)

    def _labelled_limits(self) -> Iterator[Ambiguity]:
        """Find labels, in any language, whose values are those of a column of limits."""
        owners = {at: self.profile.namesakes(at) for at in self.columns.with_few_labels}
        few = [at for at in owners if {*owners[at]} <= {self.numbers.column}]
        if not few:
            return
        rows = probe(np.flatnonzero(self.plain & (self.values > 0)))
        values = self.values[rows]
        limits, at_limit = self._limits_met(rows)
        found = {}
        for column in (at for at in few if at not in limits):
            cells = self.table.cells(column)
            chosen = []
            for code in np.unique(cells.codes[rows]):
                of_label = cells.codes[rows] == code
                follows = at_limit[of_label].mean() >= 0.8
                is_detect = str(cells.distinct[code]).startswith(("J", "="))
                if not is_detect and (
                    follows if limits else self._repeat(column, values, of_label)
                ):
                    chosen.append(code)
            rest = ~np.isin(cells.codes[rows], chosen)
            if 1 < np.sum(~rest) < len(rest) and at_limit[rest].mean() < 0.3:
                found[column] = self.plain & np.isin(cells.codes, chosen)
        if found:
            column = max(found, key=lambda at: (found[at].sum(), at not in self.profile.numeric))
            keys: Keys = {"censored": self._condition(column, found[column])}
            for limit, given in limits.items():
                if (2 * values == given)[found[column][rows]].mean() > 0.5:
                    keys["limit"] = self.name(limit)
            names = listed([*map(self.name, limits)])
            how = f"follow {names}" if limits else "repeat, as limits do"
            labels = listed(labels_in(self.table, column, found[column]))
            finding = f"Where {self.data.title(column)} is {labels}, the values {how}"
            yield self._ask(finding, found[column], keys, column, likely=bool(limits))

    def _limits_met(self, rows: Ints) -> tuple[dict[int, Floats], Bools]:
        """Return the columns of limits that some values equal or halve, and the rows that do.

        Without a title, limits are numbers that repeat, and over which the other values vary.
        """
        values = self.values[rows]
        found = {}
        at_limit = np.zeros(len(rows), np.bool_)
        for column in self.candidates:
            limits = self._numbers(column, rows)
            equal = (values == limits) | (2 * values == limits)
            others = limits[~equal & ~np.isnan(limits)]
            repeats = column in self.limits or len(np.unique(others)) <= max(len(others) / 2, 1)
            if 1 < equal.sum() < len(rows) and repeats:
                found[column], at_limit = limits, at_limit | equal
        under = (values < np.fmin.reduce([*found.values()], initial=np.nan))[~at_limit]
        first = values[~at_limit][:20]
        is_varied = 3 * len(np.unique(first)) > 2 * len(first) > 8 and under.mean() < 0.25
        is_met = len(first) and (found.keys() & self.limits or is_varied)
        return (found, at_limit) if is_met else ({}, np.zeros_like(at_limit))

    def _repeat(self, column: int, values: Floats, of_label: Bools) -> bool:
        """Without a column of limits, tell a flag under which the values repeat and others vary."""
        flagged, rest = values[of_label], values[~of_label]
        count = min(len(flagged), len(rest), 200)
        is_place = titles.has(self.name(column), titles.PLACE)
        is_settled = self.has_nondetects or self.keys.qualifier or self.limits
        if count < _FEWEST_ALIGNED or len(self.profile.tally(column)) > 3 or is_place or is_settled:
            return False
        distinct, varied = len(np.unique(flagged[:count])), len(np.unique(rest[:count]))
        if self.columns.is_chemistry:
            return distinct * (2 if distinct <= _FEWEST_ALIGNED else 5) < varied
        return count > 4 and 2 * varied > count and flagged.max() == flagged.min() < rest.min()
