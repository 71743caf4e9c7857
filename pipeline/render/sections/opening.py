"""The answer: the few sentences that open a report. What was missed comes first."""

from collections.abc import Iterator
from dataclasses import replace

from ..document import Opening, Tile
from ..results import (
    Names,
    Views,
    by_urgency,
    current,
    histories,
    is_many,
    natural,
    shared_digits,
    split,
    stands_out,
    varies,
)
from ..wording import findings, numbers
from ..wording.text import capital, counted, date, first_few, listed, quoted, sentences, with_unit
from ..wording.view import MEASURE, WORDS, ResultView
from . import answers, studies
from . import sentences as of_one

_NAMED = 4  # so many results of one finding get their names and numbers
_MOST_ARMS = 6  # that get a sentence each
_SHORT_TABLE = 40


def opening(views: Views, whole: bool = True) -> Opening:
    """Of a `whole` report, or of one group's page, which decides nothing about its arm."""
    found = _results(views, whole)
    doubt, adjusted = studies.mismatches(views, whole), studies.adjusted_for(current(views))
    return replace(found, paragraphs=list(filter(None, [doubt, *found.paragraphs, adjusted])))


def _results(views: Views, whole: bool) -> Opening:
    shown = by_urgency(current(views))
    several = _Several(shown, whole)
    if varies(views, lambda view: view.series) or (shown[0].contrast and len(shown) > 1):
        question = f"What do the data say about each {several.names.nouns[0]}?"
        return Opening(question, several.paragraphs(), several.tiles(), [])
    first, *others = sorted(shown, key=lambda view: not stands_out(view) and views.index(view) + 1)
    if len(others) > 2:  # they have their table
        others = list(filter(stands_out, others))
    latest = max(shown, key=lambda view: (not view.empty, view.period or ""))
    paragraphs = [
        sentences(of_one.answer(first, named=True), _adoption(shown) if whole else ""),
        *(of_one.answer(view, named=True, short=len(shown) > 2) for view in others),
        sentences(*several.caveats(), of_one.change(latest), *_incomplete(shown)),
    ]
    tiles = several.tiles() if len(shown) > 1 else list(of_one.tiles(first))
    remarked = shown[:1] if is_many(views) else shown
    remarks = dict.fromkeys(each for view in remarked for each in of_one.remarks_on(view))
    return Opening(of_one.question(first), list(filter(None, paragraphs)), tiles, list(remarks))


class _Several:
    """The words on several results, which come with the most pressing first."""

    def __init__(self, views: Views, whole: bool) -> None:
        self.views, self.names, self._whole = views, Names(views), whole
        # With the digits of a short table, where the reader sees both at once.
        self._digits: dict[ResultView, numbers.Digits] = {}
        for same in split(views, lambda view: view.period) if len(views) <= _SHORT_TABLE else ():
            self._digits |= zip(same, shared_digits(same), strict=True)

    def paragraphs(self) -> list[str]:
        """One for each arm, for each of several periods, or else for each finding."""
        first, said = self.views[0], list[str]()
        periods = split(self.views, lambda view: view.period)
        for period in periods:
            arms = split(period, lambda view: view.compared_label)
            arms.sort(key=lambda arm: not any(map(_is_clear, arm)))
            if first.contrast and first.dataset.compare in first.names and len(arms) <= _MOST_ARMS:
                own = [*map(self._of_arm, arms), *_incomplete(period)]
            else:
                own = [*self._by_level(period), self._adoptable(arms), *_incomplete(period)]
            said += [sentences(*own)] if len(periods) > 1 and not first.contrast else own
        rule = (
            findings.RULES.get(first.dataset.judge, "") if any(v.marks for v in self.views) else ""
        )
        said.append(sentences(*self.caveats(), *self._changes(), rule.format(level=first.level)))
        return list(filter(None, said))

    def tiles(self) -> list[Tile]:
        """The results that matter most. Of many plain estimates, none matters more."""
        given = [v for v in self.views if v.result.estimate is not None or v.result.estimate_range]
        if len(given) > _NAMED:
            given = [view for view in given if view.finding != "estimated" or _is_headline(view)]
            given.sort(key=lambda view: (not _is_clear(view), not _is_headline(view)))
        return list(map(self._tile, given[:_NAMED]))

    def _tile(self, view: ResultView) -> Tile:
        name, number = of_one.deciding_number(view, self._digits.get(view))
        whose = self.names.in_table(view)
        if varies(self.views, lambda other: other.period):
            whose = ", ".join(filter(None, [whose, view.period]))
        what = ", ".join(filter(None, [name if name not in whose else "", view.word.lower()]))
        limits = view.limits_to(self._digits.get(view, view.digits))
        limits = f"{view.level}: {limits}" if limits and not view.marks else ""
        return of_one.tile(view, number, "\n".join(filter(None, [whose, what, limits])), view.tone)

    def _by_level(self, views: Views) -> Iterator[str]:
        """The overall results lead, unless a group stands out."""
        levels = split(views, lambda view: len(view.pooled))
        levels.sort(key=lambda same: (not any(map(stands_out, same)), -len(same[0].pooled)))
        for same in levels:
            if len(same) == 1 and same[0].pooled:
                yield of_one.answer(same[0], named=True)
            else:
                yield from self._by_finding(same)

    def _by_finding(self, views: Views) -> Iterator[str]:
        first = views[0]
        setting = [first.when.strip(), f"against {first.baseline}" if first.contrast else ""]
        lead = "".join(f"{each}, " for each in setting if each)
        judged = [view for view in views if view.finding != "estimated"]
        # A difference that is shown says more than one that may be none.
        judged.sort(key=lambda view: not view.marks and view.result.effect == "unclear")
        level_told = False
        for same in split(judged, lambda v: (v.finding, bool(v.marks) or (v.noun, v.direction))):
            template, slots = self._sentence(same, len(views), level_told)
            yield capital(lead + template.format(**slots))  # a label in small letters is quoted
            lead, level_told = "", level_told or (bool(same[0].marks) and not same[0].empty)
        if not any(view.marks for view in views):
            yield self._estimates([view for view in views if view.finding == "estimated"])

    def _sentence(self, views: Views, total: int, level_told: bool) -> tuple[str, dict[str, str]]:
        """Give the sentence on the results of one finding, and what fills its slots."""
        first, pressing = views[0], stands_out(views[0]) or _is_clear(views[0])
        few, alike = len(views) <= _NAMED, not varies(views, lambda view: view.quantity)
        if alike and not first.marks:  # the largest effects first
            views = sorted(views, key=lambda v: -abs((v.result.estimate or 0) - (v.no_effect or 0)))
        sentence = findings.template_for(first.finding, bool(first.marks))
        told = alike and sentence.names_quantity
        quantity = first.quantity if alike else "result"
        if first.marks and first.dataset.judge in ("upper", "lower"):
            quantity = f"{first.level} {first.dataset.judge} limit"
        judged = [view for view in self.views if view.marks and not view.empty]
        one_level = not varies(judged or views, lambda view: (view.marks, view.unit))
        threshold = f"the {first.threshold_noun}"
        if one_level and not level_told:
            threshold += f" of {first.threshold}"
            names_variable = first.result.standing and self.names.one_quantity
            threshold += f" for {quoted(first.variable)}" if names_variable else ""
        named = (
            views[: _NAMED - 1] if not few else views if pressing else sorted(views, key=natural)
        )
        mixed = varies(named, lambda view: of_one.deciding_number(view)[0])
        items = [
            self._name(view, told) + self._figures(view, not one_level, view is named[0] or mixed)
            for view in named
        ]
        items = list(dict.fromkeys(items))
        return sentence.few if few else sentence.many, {
            "names": listed(items),
            "first": items[0],
            "count": self._count(len(views), total),
            "threshold": threshold,
            "word": first.word.lower(),
            "effect": first.effect,
            "quantity": quantity,
            "direction": first.direction,
            "judged": f", which is {first.finding}" if first.result.standing else "",
        }

    def _name(self, view: ResultView, told: bool) -> str:
        """A group that sent nothing at all is named once, and not for each measure."""
        own = [label for column, label in view.labels.items() if column != MEASURE]
        others = (
            v for v in self.views if [x for at, x in v.labels.items() if at != MEASURE] == own
        )
        silent = view.finding == "no_data" and all(v.finding == "no_data" for v in others)
        return ((silent or told) and self.names.of(view, measure=False)) or self.names.of(view)

    def _count(self, some: int, total: int) -> str:
        plural = self.names.nouns[1]
        return f"all {total:,} {plural}" if some == total else f"{some:,} of the {total:,} {plural}"

    def _figures(self, view: ResultView, against: bool, name: bool = True) -> str:
        """ " (average 29.9 hours, above 24 hours)"."""
        result = view.result
        if view.finding == "no_data":
            whose = "the baseline’s " if result.has_note("no_baseline_data") else ""
            if result.last_time:
                return f" ({whose}last value on {date(result.last_time)})"
            return f" (no {'baseline ' * bool(whose)}data)" if view.contrast else ""
        if result.status == "not_detected":
            limit = view.datum(result.summary.max)
            level = f", against {view.threshold}" * (
                against and view.judges_values and bool(view.marks)
            )
            return f" (nothing detected, with limits up to {limit}{level})"
        digits = self._digits.get(view, view.digits)
        if not (number := of_one.size(view, digits)):
            return ""
        noun = of_one.deciding_number(view)[0]
        parts = [f"{noun} {number}" if name and noun not in self.names.of(view) else number]
        if (
            result.decision
            and result.decision.judged is not None
            and view.dataset.judge != "estimate"
        ):
            parts = [f"{noun} {number}"] if view.contrast else parts  # a limit is not the change
        elif result.has_note("negative_baseline") and result.comparison:
            sides = result.comparison.group_estimate, result.comparison.baseline_estimate
            parts = [" against ".join(with_unit(view.side_digits(x), view.own_unit) for x in sides)]
        elif change := of_one.relative_change(view):
            parts.append(f"or {change}")
        unsettled = view.finding in ("unsettled", "inconclusive")
        if view.marks and (against or unsettled):
            level = "the range of " * (len(view.marks) > 1) + view.threshold
            level = level if against else f"the {view.threshold_noun}"
            parts.append(f"{of_one.side_of(view) or 'against'} {level}")
        if unsettled and result.verdict == "too_few":
            parts.append(f"from only {counted(result.n, 'value')}")
            parts += [f"up to {view.datum(result.summary.max)}"] if _exceeds(view) else []
        return f" ({', '.join(parts)})"

    def _of_arm(self, views: Views) -> str:
        first = views[0]
        main, *groups = split(sorted(views, key=lambda v: not v.pooled), lambda v: not v.pooled)
        return sentences(
            f"Against {first.baseline}{first.when}, {first.compared} {self._clauses(main)}.",
            *(f"Group by group, it {self._clauses(each)}." for each in groups),
            _adoption(views) if self._whole else "",
        )

    def _clauses(self, views: Views) -> str:
        """Complete "the arm ..."."""
        first = views[0]

        def finding(view: ResultView) -> str:
            if view.finding in ("unclear", "unsettled") and view.result.best is None:
                return "too_few" if view.result.status == "too_few" else "no_data"
            # A gain is the news, more than that it clears a guardrail.
            gains = view.finding == "met" and view.result.effect == view.result.better
            return "better" if gains and len(view.marks) == 1 else view.finding

        # One is better on a measure, and for a group.
        link = "for" if self.names.one_quantity and first.dataset.by else "on"
        clauses, ordered = [], sorted(views, key=lambda view: not _is_clear(view))
        for same in split(ordered, lambda view: (finding(view), len(view.marks) > 1)):
            items = [
                self.names.of(view, arm=False) + self._figures(view, against=True, name=False)
                for view in same[:_NAMED]
            ]
            clause = findings.template_for(finding(same[0]), bool(same[0].marks)).arm
            if len(same[0].marks) > 1:
                clause = findings.EQUIVALENCE.get(same[0].finding, clause)
            names = first_few(items, _NAMED, len(same))
            clauses.append(
                clause.format(on=link, names=names, word=WORDS[finding(same[0])].lower())
            )
        return ("; it " if len(clauses) > 2 else ", and ").join(clauses)

    def _estimates(self, views: Views) -> str:
        """Give each estimate of a few; of many, the two extremes."""
        said = [answers.in_words([view for view in views if view.result.of_answer])]
        others = (view for view in views if not view.result.of_answer)
        for same in split(others, lambda view: view.quantity)[:_NAMED]:
            given = sorted((view for view in same if view.result.estimate is not None), key=natural)
            if not given:
                continue
            quantity = same[0].quantity + same[0].when
            beside_overall = not same[0].pooled and any(view.pooled for view in self.views)
            if len(given) > (2 if beside_overall else _NAMED) and not varies(
                given, lambda view: view.unit
            ):
                ends = (pick(given, key=lambda v: v.result.estimate or 0) for pick in (min, max))
                low, high = map(self._estimate, ends)
                said.append(f"The {quantity} runs from {low} to {high}.")
            else:
                items = list(map(self._estimate, given[:_NAMED]))
                said.append(f"The {quantity} is {first_few(items, _NAMED, len(given))}.")
            limited = [view for view in given if view.finite_bounds[1] is not None]
            if len(limited) > _NAMED and limited[0].result.side == "upper":
                top = max(limited, key=lambda view: view.bounds[1] or 0)
                limit = f"{top.amount(top.bounds[1])}, for {self.names.of(top)}"
                said.append(f"The highest {top.interval_name} is {limit}.")
        if lacking := [view for view in views if view.result.best is None]:
            names = list(map(self.names.of, lacking[:_NAMED]))
            why = listed(dict.fromkeys(of_one.NO_INTERVAL[v.result.status] for v in lacking), "or")
            said.append(
                f"There is no interval for {first_few(names, _NAMED, len(lacking))} ({why})."
            )
        return sentences(*said)

    def _estimate(self, view: ResultView) -> str:
        digits = self._digits.get(view, view.digits)
        whose = self.names.of(view, measure=False)
        limits = view.limits_to(digits)
        return sentences(
            with_unit(view.estimate_to(digits), view.unit),
            whose and f"for {whose}",
            limits and f"({view.level} confidence: {limits})",
        )

    def _adoptable(self, arms: list[list[ResultView]]) -> str:
        """Of more arms than get a sentence each, name those that can be adopted."""
        ready = [arm[0].compared for arm in arms if _adoption(arm) == findings.ADOPTION["met"]]
        if not (self._whole and any(map(_adoption, arms))):
            return ""
        return f"On this evidence {first_few(ready, 12) if ready else 'none'} can be adopted."

    def caveats(self) -> Iterator[str]:
        """Say what could reverse a verdict, since the answer travels without the page."""
        judged = [view for view in self.views if view.marks]
        if moving := [v for v in judged if v.result.has_note("trend") and v.finding == "met"]:
            names = first_few(list(map(self.names.of, moving)))
            yield f"For {names} the values have a trend, so this may not hold for the present."
        plain = (v.of(v.result.plain_mean) for v in judged if v.result.plain_mean)
        standings = {view.key: view.finding for view in judged}
        if others := [view for view in plain if view.finding != standings[view.key]]:
            items = [f"{self.names.of(v)} ({of_one.size(v)}, {v.word.lower()})" for v in others]
            names = first_few(items)
            yield f"The plain average, which assumes no shape, says otherwise for {names}."

    def _changes(self) -> Iterator[str]:
        """Name the clear changes of each series' latest period with data."""
        latest = (max(same, key=lambda view: view.period or "") for same in histories(self.views))
        steps = [view.change for view in latest if view.change]
        moved = [step for step in steps if step.result.effect in ("higher", "lower")]
        for since in split(moved, lambda step: step.baseline_label)[:2]:
            clauses = []
            for same in split(since, lambda step: step.result.effect):
                items = [f"{self.names.of(step)} ({of_one.size(step)})" for step in same[:3]]
                change = "rise" if same[0].result.effect == "higher" else "fall"
                clauses.append(f"a clear {change} for {first_few(items, 3, len(same))}")
            yield f"Since {since[0].baseline} there is {', and '.join(clauses)}."


def _is_clear(view: ResultView) -> bool:
    """Whether it is shown to miss its threshold, or to differ from its baseline."""
    return view.finding in ("missed", "above") or view.result.effect in ("higher", "lower")


def _is_headline(view: ResultView) -> bool:
    return bool(view.pooled) and not view.result.of_answer


def _exceeds(view: ResultView) -> bool:
    return bool(view.result.decision and view.result.decision.exceedances)


def _adoption(views: Views) -> str:
    """Only an arm is adopted: not a measure, a site against its background, or in one period."""
    first = views[0]
    wanted = any(view.dataset.better for view in views)
    if not (first.contrast and wanted) or first.period or first.dataset.compare == MEASURE:
        return ""
    judged = (view for view in views if view.dataset.better or len(view.marks) > 1)
    # Beside an overall result, a group has a say only where it is shown to be worse.
    overall = any(view.pooled for view in views)
    deciding = (v for v in judged if v.pooled or not overall or v.result.standing == "missed")
    standings = {view.result.standing for view in deciding}
    if any(standings) and studies.has_mismatch(first):
        return "It should not be adopted until the arms’ sizes are explained."
    return next((text for standing, text in findings.ADOPTION.items() if standing in standings), "")


def _incomplete(views: Views) -> Iterator[str]:
    span = views[0].source.span
    for period in span.periods if span else ():
        if (
            span
            and period.rows
            and not period.complete
            and any(view.period == period.label for view in views)
        ):
            ends = span.last[:10] <= period.last
            extent = f"end on {date(span.last)}" if ends else f"begin on {date(span.first)}"
            name = views[0].period_name(period.label)
            yield f"{capital(name)} is not complete: the data {extent}."
