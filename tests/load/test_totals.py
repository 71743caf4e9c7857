import pytest

BODY = "site,x\na,1\nb,2\nc,4\nd,9\n"


@pytest.mark.parametrize(
    "footer",
    [
        "Total,16",
        "TOTAL:,16",
        "Grand Total,16",
        "Summe,16",
        "Average,4",
        "\nTotal,16\nMean,4\nMax,9\nSD,3.56\nn,4",
        "Total,16\nSource: the county",
        "Measured by the county\nTotal,16",
        "Detection limit,0.5\nGuideline,400",
        "Min,1\nMax,9\nSD,3.56\nAction level,400",
    ],
)
def test_a_footer_is_left_out(load, footer):
    loaded = load(f"{BODY}{footer}\n", column="x")
    assert loaded.groups[0].sample.values.tolist() == [1, 2, 4, 9]
    assert not loaded.source.notes


@pytest.mark.parametrize(
    "content",
    [
        "site,x\nTotal,16\na,1\nb,2\nc,4\nd,9\n",
        "site,x\na,1\na,2\nSubtotal,3\nb,4\nb,9\nSubtotal,13\nTotal,16\n",
        "site,x\na,1\na,2\nTotal,3\nb,4\nb,9\nTotal,13\nTotal,16\n",
        "site,x\na,1\na,2\na,4\na Total,7\nb,9\nb Total,9\nGrand Total,16\n",
        "x,site\n1,a\n2,b\n4,c\n9,d\n16,Total\n",
        BODY + "Total (4 sites),16\n",
        BODY + "All sites,16\n",
        BODY + ",16\n",
        BODY + "Yhteensä,16\n",
        BODY + "Max,9\n",
        BODY + "Total (5 sites),21\n",
        BODY + "Total,16\nLast year,12\n",
        "site,x\nP,1\nP,2\nRazem P,3\nQ,4\nQ,9\nRazem Q,13\nOgółem,16\n",
        "x\n1\n2\n4\n9\n16\n",
    ],
)
def test_other_summaries_take_the_line_that_the_message_gives(settled, content):
    assert settled(content, column="x").groups[0].sample.values.tolist() == [1, 2, 4, 9]
    assert settled(content, answer=1, column="x").source.rows.used > 4


@pytest.mark.parametrize(
    "content",
    [
        "n,site,x\n1,a,1\n2,b,2\n3,c,4\n4,d,9\n,Total,16\n",
        "site,day,x\na,1,1\nb,2,2\nc,3,4\nd,4,9\nTotal,16\n",
        BODY + "Total,99\n",
    ],
)
def test_a_last_total_is_left_out(values, content):
    assert values(content, column="x") == [1, 2, 4, 9]


@pytest.mark.parametrize(
    "content",
    [
        BODY + "Max,3\n",
        "kind,x\nraw,20\nraw,20\nmedian,20\nraw,20\nraw,20\n",
        "well,x\nMCL-1,1\nMCL-2,2\nRSL 3,4\nMCL-4,5\nMCL-5,7\n",
        "ward,x\nBurn unit,1\nICU,2\nWard 3,4\nWard 4,5\nER,7\n",
        BODY + "Total phosphorus,3\n",
        "who,x\nAda,1\nMin,2\nLi,4\nMax,5\nN,7\n",
        "well,fraction,x\na,Dissolved,1\na,Total,2\nb,Dissolved,4\nb,Total,5\nc,Total,7\n",
        "well,fraction,x\na,Dissolved,1\nb,Dissolved,2\nc,Dissolved,4\nd,Dissolved,5\nd,Total,7\n",
        "rating,x\nGood,1\nAverage,2\nPoor,4\nGood,5\nAverage,7\n",
        "analyte,x\nTotal N,1\nTotal P,2\nLead,4\nZinc,5\nTotal Hg,7\n",
    ],
)
def test_data_with_such_a_label_is_kept(values, content):
    labels = [name for name in ("fraction", "analyte") if name in content]
    assert len(values(content, column="x", ignore_columns=labels)) == 5


def test_a_category_that_is_the_sum_of_others_is_kept_where_it_is_asked_for(values):
    content = "w,part,x\na,Dissolved,1\na,Solid,2\na,Total,3\nb,Dissolved,4\nb,Solid,5\nb,Total,9\n"
    assert values(content, where={"part": "Total"}) == [3, 9]


@pytest.mark.parametrize(
    ("content", "row"),
    [
        ("x\n1\n2\n4\n9\n3\n1\n3.33333333333333\n", 8),
        pytest.param("x\n" + "1.5\n" * 3000 + "4500\n", 3002, id="long"),
        (BODY + "Mean,5.1\nSD,1.2\n" + BODY[7:], 6),
        ("site,x\na,12\nb,15\nMean,13.5\nSkew,0.3\n" + "c,11\nd,19\n" * 9 + "Mean,15\ne,1\n", 4),
    ],
)
def test_a_row_in_doubt_is_named(refusal, content, row):
    assert f"row {row}" in refusal(content, column="x")


STATISTICS = "Mean,12.85\nSD,2.43\nMin,9.8\nMax,15.3\nn,4\n95% UCL,15.7\n"


@pytest.mark.parametrize("keys", [{}, {"by": ["site"]}])
def test_statistics_under_each_group_are_no_data(settled, keys):
    groups = (f"{site},12.1\n{site},15.3\n{site},9.8\n{site},14.2\n" for site in "AB")
    loaded = settled("site,x\n" + STATISTICS.join(groups) + STATISTICS, column="x", **keys)
    assert (loaded.source.rows.read, loaded.source.rows.used) == (20, 8)


def test_a_label_that_forms_a_group_is_never_a_total(load):
    rows = "".join(f"PFOA,{a}\nPFOS,{b}\nTotal PFAS,{a + b}\n" for a, b in [(1, 3), (2, 4), (3, 5)])
    groups = load(f"analyte,x\n{rows}", column="x", by=["analyte"]).groups
    assert groups[2].sample.values.tolist() == [4, 6, 8]


def test_a_table_of_statistics_is_data(values):
    content = "site,kind,x\na,Mean,2\na,Max,3\na,Raw,1\nb,Mean,5\nb,Max,8\nb,Raw,2\n"
    assert values(content, column="x", where={"kind": "Max"}) == [3, 8]


def test_a_remark_is_no_total(values):
    assert values("id,x,note\nA,1,\nB,2,\nC,3,all ok\nD,5,\n", column="x") == [1, 2, 3, 5]


def test_totals_may_stand_above_their_parts(settled):
    content = "sex,x\nTotal,11\nF,5\nM,6\nTotal,15\nF,8\nM,7\nTotal,3\nF,1\nM,2\n"
    assert settled(content, column="x").groups[0].sample.values.tolist() == [5, 6, 8, 7, 1, 2]


def test_subtotals_of_a_long_table(settled):
    content = "site,x\n" + ("a,1.5\n" * 10_000 + "Subtotal,15000\n") * 3
    assert settled(content).source.rows.used == 30_000


@pytest.mark.parametrize(
    ("content", "keys"),
    [
        ("site,x\nEnsemble,16.5\na,1.5\nb,2\nc,4\nd,9\n", {}),
        ("site,x\nP,1.5\nP,2\nZwischen,3.5\nQ,4\nQ,9\nZwischen,13\n", {"by": ["site"]}),
        ("site,x\nP,1.5\nQ,2.25\nQ,4\nQ,9\nYht Q,15.25\n", {}),
    ],
)
def test_a_sum_is_known_in_any_language(settled, content, keys):
    assert settled(content, column="x", **keys).source.rows.used == 4
