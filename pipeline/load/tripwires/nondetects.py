"""Signs that some values are limits or codes, where no key and no convention says so."""

import json
import re
from collections.abc import Callable
from functools import cached_property
from itertools import islice

import numpy as np

from ...model.samples import Bools, Floats, Ints
from ..ambiguity import Keys, ignoring, leaving_out
from ..clean.censoring import Censoring
from ..clean.labelling import BLANK, labels_in
from ..notation import QUALIFIED, Kind, listed, quoted, read_cell
from ..roles import Role, codes, probe, titles

_FEWEST_ALIGNED = 3
_COLUMNS_COMPARED = 20
_CODES_FOR_NO_VALUE = (-99999, -9999, -999.9, -999, -99)
_OTHER_CODES = re.compile(r"-(9|\d\d+)|-?99+\.9+|999+")  # which count only where they repeat
_FEWEST_VARIED = 10  # different values beside such a code


def check_missing_code(censoring: Censoring) -> None:
    """Stop for a value such as -999 that lies three times as far from zero as any other."""
    data, values, missing = censoring.data, censoring.numbers.values, censoring.data.keys.missing
    for outermost, sign in () if missing == () else ((np.fmin, -1), (np.fmax, 1)):
        code = float(outermost.reduce(values, initial=0, where=data.kept.all() or data.kept))
        text, is_usual = f"{code:.15g}", code in _CODES_FOR_NO_VALUE
        if not (is_usual or _OTHER_CODES.fullmatch(text)):
            continue
        coded = data.kept & (values == code) & ~censoring.qualified
        others = values[data.kept & (values != code)]
        if not coded.any() or (3 * sign * others >= abs(code)).any():
            continue
        is_varied = len(np.unique(others[:10_000])) >= _FEWEST_VARIED
        if is_usual or (is_varied and coded.sum() >= _FEWEST_ALIGNED):
            place = f"{data.title(censoring.numbers.column)} ({data.name(coded)})"
            answers: dict[str, Keys] = {"If it is": {"missing": [json.loads(text)]}}
            if not missing:
                answers["If it was measured"] = {"missing": []}
            finding = f"The value {text} in {place} looks like a code for no value."
            data.ask(("missing", code), finding, answers)


def check_censoring(censoring: Censoring) -> None:
    """Stop for the first sign of unread non-detects, since its answer may settle the others."""
    keys, metadata = censoring.data.keys, censoring.metadata
    if metadata.is_portal or (keys.has_outcomes and not keys.success):
        return
    checks = _Checks(censoring)
    for column in metadata.uncertain[Role.CODES]:
        checks.uncertain_codes(column)
    for column in metadata.uncertain[Role.FLAGS]:
        checks.uncertain_flags(column)
    if not keys.ignore_flags:
        checks.copy_with_signs()
        if not checks.is_flagged:
            checks.label_at_limits()
            checks.label_at_gaps()
            checks.stand_ins_for_limits()
        checks.remarks()
    for column in metadata.of(Role.CODES):
        checks.unknown_codes(column)


class _Checks:
    """The checks of one column of values. Only the first that finds something is reported."""

    def __init__(self, censoring: Censoring) -> None:
        self.data = censoring.data
        self.numbers, self.metadata = censoring.numbers, censoring.metadata
        self.table, self.columns, self.keys = self.data.table, self.data.columns, self.data.keys
        self.profile, self.name, self.title = self.columns.profile, self.table.name, self.data.title
        self.values, self.value = self.numbers.values, self.name(self.numbers.column)
        self.plain = self.data.kept & ~censoring.qualified  # the rows that pass for detects
        self.has_nondetects = censoring.below.any()
        self.is_flagged = bool(self.keys.detected or self.metadata.of(Role.FLAGS))
        # The columns whose titles speak of limits, and with them those that could hold limits.
        self.limits = self.metadata.of(Role.LIMIT) + self.metadata.uncertain[Role.LIMIT]
        others = () if self.keys.several_measures else self.columns.unused_numbers
        without_zeros = (at for at in others if not self.profile.tally(at)["0"])
        self.possible_limits = [*self.limits, *islice(without_zeros, _COLUMNS_COMPARED)]

    def uncertain_codes(self, column: int) -> None:
        """Stop for signs and codes that may be labels, or be about another column."""
        rows, name = self._rows(column, codes.qualifies), self.name(column)
        may_be_unfiltered = self.metadata.of(Role.CODES) and self.profile.texts(column) == ["U"]
        if rows.any() and not may_be_unfiltered:
            finding = f"{quoted(name)} may mark non-detects or rejected results in"
            answers = {"If it does": {"qualifier": name}, "If not": ignoring(name)}
            self._ask(f"{finding} {quoted(self.value)}", rows, answers, self.columns.is_chemistry)

    def uncertain_flags(self, column: int) -> None:
        """Stop for flags whose meaning is open, or that may be about another column."""
        words = codes.NO if self.profile.yes_detects(column) else codes.YES | codes.TICKS
        if (rows := self._rows(column, lambda text: codes.flag_word(text) in words)).any():
            is_over = titles.flags_overrange(name := self.name(column), self.value)
            noun = "values that are larger than shown" if is_over else "non-detects"
            answers = {
                f"If those rows are {noun}": {"censored": self._condition(column, rows)},
                "If the other rows are": {"detected": self._condition(column, rows)},
                "If neither": ignoring(name),
            }
            finding = f"{quoted(name)} may mark {noun} in {quoted(self.value)}"
            self._ask(finding, rows, answers, likely=not is_over)

    def unknown_codes(self, column: int) -> None:
        """Stop for unknown qualifiers that may matter, and note any others."""
        name, is_named = self.name(column), column in self.metadata.named.values()
        is_unknown = self._rows(column, lambda text: codes.qualifier_kind(text) == Kind.TEXT)
        rows = is_unknown & self.numbers.are(Kind.NUMBER)
        if not (rows.any() and (is_named or titles.has(name, titles.ROLE))):
            return
        doubtful = rows & self._may_be_no_detects(column, is_named)
        if column in self.columns.named.values() or not doubtful.any():
            labels = labels_in(self.table, column, rows)
            self.data.note("unknown_qualifier", column=name, codes=labels)
            return
        labels = labels_in(self.table, column, doubtful)
        answers: dict[str, Keys] = {
            "If they mark usable detects": {"qualifier": name},
            "For those that mark non-detects": {"censored": self._condition(column, doubtful)},
            "For those that reject a result": leaving_out(name, labels),
        }
        if any(map(str.isdigit, labels)):
            del answers["If they mark usable detects"]
            answers["If none does, remove any `qualifier`, and set"] = ignoring(name)
        finding = f"The codes {listed(labels)} in {quoted(name)} are not known"
        self._ask(finding, doubtful, answers, likely=False)

    def _may_be_no_detects(self, column: int, is_named: bool) -> Bools:
        """Return the rows in which an unknown code could reject the value or make it a limit.

        Naming the column as `qualifier` vouches for all of its codes but those in digits.
        """
        may_reject = self._rows(column, codes.MAY_REJECT.search) & (not is_named)
        with_signs = [at for at in self.metadata.of(Role.CODES) if self.profile.tally(at)["<"]]
        if self.is_flagged or (with_signs and column not in with_signs):
            return may_reject  # another column says which are the non-detects
        limits = [*map(self._numbers, self.metadata.of(Role.LIMIT))]
        is_over_limit = self.values > np.fmax.reduce(limits, initial=np.nan)
        is_code = self._rows(column, str.isdigit if is_named else lambda text: len(text) < 6)
        doubtful: Bools = may_reject | (is_code & ~is_over_limit)
        return doubtful

    def copy_with_signs(self) -> None:
        """Stop for another column with the same results, and with signs that these have lost."""
        for column in self.profile.with_signs[:_COLUMNS_COMPARED]:
            if column == self.numbers.column:
                continue
            signed = self._rows(column, lambda text: read_cell(text).kind in QUALIFIED)
            rest = probe(np.flatnonzero(self.plain & ~signed & self.numbers.are(Kind.NUMBER)))
            values, name = self.values[rest], self.name(column)
            is_varied = len(np.unique(values)) > _FEWEST_ALIGNED
            if signed.any() and is_varied and np.mean(self._numbers(column, rest) == values) > 0.9:
                finding = f"{quoted(name)} repeats {quoted(self.value)}, but some as limits"
                self._ask(finding, signed, self._answers(column, column=name))

    def remarks(self) -> None:
        """Stop for remarks that speak of non-detects: a laboratory's, or any beside a gap."""
        speaks = codes.SPEAKS_OF_NON_DETECT.search
        for column in [*self.columns.unused_labels, *self.profile.having(Role.UNIT)]:
            if any(map(speaks, self.profile.texts(column))) and not self.profile.namesakes(column):
                rows = self._rows(column, speaks)
                if self.is_flagged or self.has_nondetects or not self.columns.is_chemistry:
                    rows &= self.numbers.are(Kind.MISSING)
                if rows.any():
                    answers = self._answers(column, censored=self._condition(column, rows))
                    finding = f"{self.title(column)} speaks of non-detects"
                    self._ask(finding, rows, answers, likely=False)

    def stand_ins_for_limits(self) -> None:
        """Stop for negatives of the limit and, if nothing is qualified, zeros or gaps beside it."""
        is_qualified = self.has_nondetects or self.metadata.of(Role.CODES) or self.keys.limit
        for column in self.limits:
            negative = self.plain & (self.values < 0)
            limits, name = self._numbers(column), self.name(column)
            rows = negative & (self.values == -limits)
            if rows.any() and rows.sum() >= min(_FEWEST_ALIGNED, negative.sum()):
                finding = f"Some values are the negatives of the limits in {quoted(name)}"
                answers = self._answers(column, censored={self.value: {"below": 0}}, limit=name)
                self._ask(finding, rows, answers)
            if not is_qualified and (rows := self._gaps & (limits > 0)).sum() >= _FEWEST_ALIGNED:
                finding = f"Some values are zero or empty beside a limit in {quoted(name)}"
                condition = self._condition(self.numbers.column, rows)
                self._ask(finding, rows, self._answers(column, censored=condition, limit=name))

    def label_at_gaps(self) -> None:
        """Stop for a label that only the empty values have, beside what may be their limits."""
        is_laboratory = self.limits or self.columns.is_chemistry
        if self.has_nondetects or not (self.possible_limits and is_laboratory):
            return
        gaps, detects = np.flatnonzero(self._gaps), self._detects
        if len(gaps) < _FEWEST_ALIGNED or not len(detects):
            return
        for column in self.columns.with_few_labels:
            label, *others = labels_in(self.table, column, self._gaps)
            is_empty = label == BLANK or read_cell(label).kind == Kind.MISSING
            if others or is_empty or label in self.table.pick(column, detects).texts():
                continue
            for limit in (at for at in self.possible_limits if at != column):
                is_exceeded = np.mean(self.values[detects] >= self._numbers(limit, detects)) > 0.9
                if is_exceeded and (self._numbers(limit, gaps) > 0).all():
                    place = f"{self.title(column)} is {quoted(label)}"
                    finding = f"The value is empty or zero wherever {place}"
                    condition = self._condition(column, self._gaps)
                    answers = self._answers(column, censored=condition, limit=self.name(limit))
                    self._ask(finding, self._gaps, answers, likely=limit in self.limits)

    def label_at_limits(self) -> None:
        """Stop for labels, in any language, whose values equal the limits or repeat like them."""
        value, few = self.numbers.column, self.columns.with_few_labels
        if not (few := [at for at in few if {*self.profile.namesakes(at)} <= {value}]):
            return
        limits, at_limit = self._limits_met()
        marked = {at: self._marked(at, at_limit) for at in few if at not in limits}
        if not (found := {at: rows for at, rows in marked.items() if rows is not None}):
            return
        column = max(found, key=lambda at: (found[at].sum(), at not in self.profile.numeric))
        rows, keys = found[column], {}
        for limit, given in limits.items():
            are_halves = 2 * self.values[self._detects] == given
            if are_halves[rows[self._detects]].mean() > 0.5:
                keys["limit"] = self.name(limit)
        how = f"follow {listed([*map(self.name, limits)])}" if limits else "repeat, as limits do"
        labels = listed(labels_in(self.table, column, rows))
        finding = f"Where {self.title(column)} is {labels}, the values {how}"
        answers = self._answers(column, censored=self._condition(column, rows), **keys)
        self._ask(finding, rows, answers, likely=bool(limits))

    def _limits_met(self) -> tuple[dict[int, Floats], Bools]:
        """Return the limits that some detects equal or halve, by column, and the detects that do.

        Without a title, limits are numbers that repeat, and over which the other values vary.
        """
        values, found = self.values[self._detects], {}
        at_limit = np.zeros(len(values), np.bool_)
        for column in self.possible_limits:
            limits = self._numbers(column, self._detects)
            equal = (values == limits) | (2 * values == limits)
            others = limits[~equal & ~np.isnan(limits)]
            repeats = column in self.limits or len(np.unique(others)) <= max(len(others) / 2, 1)
            if 1 < equal.sum() < len(values) and repeats:
                found[column], at_limit = limits, at_limit | equal
        first = values[~at_limit][:20]
        is_varied = len(first) > 4 and 3 * len(np.unique(first)) > 2 * len(first)
        is_under = (values < np.fmin.reduce([*found.values()], initial=np.nan))[~at_limit]
        is_titled = len(first) > 0 and found.keys() & self.limits
        if is_titled or (is_varied and is_under.mean() < 0.25):
            return found, at_limit
        return {}, np.zeros_like(at_limit)

    def _marked(self, column: int, at_limit: Bools) -> Bools | None:
        """Return the rows of the labels that go with limits, if a column's other labels do not."""
        cells, has_limits = self.table.cells(column), at_limit.any()
        labels, chosen = cells.codes[self._detects], []
        for code in np.unique(labels):
            rows = labels == code
            fits = at_limit[rows].mean() >= 0.8 if has_limits else self._repeats(column, rows)
            if fits and not str(cells.distinct[code]).startswith(("J", "=")):  # these are detects
                chosen.append(code)
        rest = ~np.isin(labels, chosen)
        if 1 < np.sum(~rest) < len(rest) and at_limit[rest].mean() < 0.3:
            return self.plain & np.isin(cells.codes, chosen)
        return None

    def _repeats(self, column: int, of_label: Bools) -> bool:
        """Return whether one label's detects repeat like limits, while the others vary."""
        values = self.values[self._detects]
        flagged, rest = values[of_label], values[~of_label]
        count = min(len(flagged), len(rest), 200)
        is_place = titles.has(self.name(column), titles.PLACE)
        is_flag = len(self.profile.tally(column)) <= 3 and not is_place
        is_settled = self.has_nondetects or self.keys.qualifier or self.limits
        if count < _FEWEST_ALIGNED or is_settled or not is_flag:
            return False
        distinct, varied = len(np.unique(flagged[:count])), len(np.unique(rest[:count]))
        if self.columns.is_chemistry:
            return distinct * (2 if distinct <= _FEWEST_ALIGNED else 5) < varied
        return count > 4 and 2 * varied > count and flagged.max() == flagged.min() < rest.min()

    @cached_property
    def _gaps(self) -> Bools:
        """The rows whose value is empty or zero."""
        return self.plain & (self.numbers.are(Kind.MISSING) | np.equal(self.values, 0))

    @cached_property
    def _detects(self) -> Ints:
        """The positions of the positive values that pass for detects; of many, a probe."""
        return probe(np.flatnonzero(self.plain & (self.values > 0)))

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

    def _answers(self, suspect: int, **keys: object) -> dict[str, Keys]:
        return {"If they are non-detects": keys, "If not": ignoring(self.name(suspect))}

    def _ask(
        self, finding: str, rows: Bools, answers: dict[str, Keys], likely: bool = True
    ) -> None:
        if self.keys.several_measures:  # the first answer would hold for the other measures too
            (case, answer), *others = answers.items()
            case = f"{case}, give {quoted(self.value)} a dataset of its own"
            answers = {case: {"column": self.value} | answer} | dict(others)
        topic, finding = ("censoring", self.value), f"{finding} ({self.data.name(rows)})."
        self.data.ask(topic, finding, answers, likely=likely, measure=self.value)
