"""How a caution is put to the reader who decides, and what the report's author can do about it."""

from typing import NamedTuple

from ....model.messages import Note
from ..text import sentences


class Caution(NamedTuple):
    general: str = ""  # stands for the note's own text where that differs from group to group
    reader: str = ""  # what the reader can do
    author: str = ""  # what the author can do; only the terminal shows it
    technical: bool = False  # its own text names a method or a test, and so goes in the evidence
    about_width: bool = False  # it cannot overturn a call that is far from close


def caution_of(note: Note) -> Caution:
    return CAUTIONS.get(note.code, Caution())


def for_reader(note: Note, alone: bool = True) -> str:
    caution = caution_of(note)
    general = caution.general if caution.technical or not alone else ""
    return sentences(general or note.text, caution.reader)


CAUTIONS = {
    "proucl_differs": Caution(
        "ProUCL’s limit and bootreport’s own give different verdicts.",
        "Go by the more cautious where health is at stake.",
    ),
    "method_dependent": Caution(
        "Another sound way to work out the limits gives a different verdict.",
        "Treat it as a close call.",
        technical=True,
    ),
    "unsound_method": Caution(
        "The data contradict what the method behind these limits assumes.",
        author="The data contradict the method that was named. Compare the others in the evidence.",
        technical=True,
    ),
    "method_replaced": Caution(
        "The method that was asked for gives no limit here, so another was used.",
        author="If the method in `recommend` is required, check that another is accepted.",
        technical=True,
    ),
    "not_lognormal": Caution(
        "This kind of average assumes a shape (lognormal) that the data do not have.",
        author='The data are not lognormal. Consider statistics = "mean".',
        technical=True,
        about_width=True,
    ),
    "small_sample": Caution("With so few values, any interval is rough.", about_width=True),
    "quantile_beyond_sample": Caution("There are too few values to bound this percentile firmly."),
    "undefined_replicates": Caution(
        "The estimate rests on so few distinct values that the interval may be too narrow.",
        "Treat a close call as unsettled.",
        technical=True,
        about_width=True,
    ),
    "autocorrelation": Caution(
        "Neighbouring rows are alike, so the interval may be too narrow.",
        "That is no matter if they were only sorted.",
        'Neighbouring rows are alike. If they are a series, set `time`, or block = "auto".',
        technical=True,
        about_width=True,
    ),
    "influential_value": Caution(
        "One value accounts for most of the uncertainty.",
        author="One value accounts for most of an interval's width. Check that it is right.",
        about_width=True,
    ),
    "many_nondetects": Caution(
        "Most values are non-detects, so the result leans on few measurements.", about_width=True
    ),
    "trend": Caution(
        "The values have a trend, so the whole record does not stand for the present."
    ),
    "percentile_not_bounded": Caution(
        "There are too few values to bound this percentile on one side."
    ),
    "unknown_outcomes": Caution("A laboratory’s limit leaves some outcomes unknown."),
    "overrange_mean": Caution(
        "Values over the laboratory’s range leave the average with no upper limit.",
        "To bound it, such samples must be diluted and measured again.",
        technical=True,
    ),
    "lognormal_tails": Caution(
        "Values known only by a limit were placed by the shape of the others.",
        technical=True,
        about_width=True,
    ),
    "proucl_silent": Caution(
        "ProUCL’s rules suggest no limit, so bootreport’s own is used.",
        author="ProUCL's rules suggest no limit for some data. Say so when you submit the report.",
    ),
    "extreme_statistic": Caution(
        "Like a maximum, this statistic is bounded by the values seen, but the truth is not.",
        "Do not rely on that end of the interval.",
        technical=True,
    ),
    "single_unit_strata": Caution(
        "Some strata hold a single unit, so the interval is too narrow.",
        author="Some strata hold a single unit. Merge them with similar strata.",
        technical=True,
        about_width=True,
    ),
    "unstable_ratio": Caution(
        "The denominator may be zero, so the true ratio may be far outside its interval.",
        author="A ratio's denominator may be zero. A difference would be safer to report.",
    ),
    "depends_on_order": Caution(author="For a statistic of a series, set `block`."),
    "unmatched": Caution(reader="If they differ from the rest, the result may be biased."),
    "labels_merged": Caution(author="To keep spellings of a label apart, set exact_labels = true."),
    "labels_filled": Caution(author="To leave empty labels empty, set exact_labels = true."),
    "absent_label": Caution(author="A label that the manifest names is in no row. Check it."),
    "unknown_qualifier": Caution(
        author="If a qualifier marks results that must not count, leave them out with `where`."
    ),
    "missing_labels": Caution(author="If a label holds for the rows below it, repeat it in each."),
    "threshold_near_miss": Caution(
        author="Spell the names in the file of thresholds as the data do."
    ),
    "unused_unit": Caution(author="`unit` names a label that no group has. Check its spelling."),
    "pooled": Caution(author="To keep pooled results apart, add their column to `by`."),
    "duplicates_unmatched": Caution(author="Some duplicates match no sample. Check `sample`."),
    "hidden_rows": Caution(author="To leave hidden rows out, delete them or use `where`."),
    "borderline": Caution("A limit is too close to call.", technical=True),
}
