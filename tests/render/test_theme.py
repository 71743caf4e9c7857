"""Branding and the user's templates."""

import datetime
import pickle
import re

import pytest
from PIL import Image
from pydantic import ValidationError

from bootreport.errors import DataError, ManifestError
from bootreport.manifest.report_keys import ReportKeys
from bootreport.render import IndexEntry, read_theme, render_index

EXTENDS = '{% extends "bootreport/report.html" %}'


@pytest.fixture
def themed(tmp_path):
    def theme_of(files):
        for name, text in files.items():
            (tmp_path / name).write_text(text, encoding="utf-8")
        return read_theme(ReportKeys(templates=tmp_path))

    return theme_of


def test_keys_are_read_as_people_type_them():
    keys = ReportKeys(accent="A0f", paper="letter", date="2026-03-31")
    assert (keys.accent, keys.paper, keys.date) == ("#aa00ff", "Letter", datetime.date(2026, 3, 31))


@pytest.mark.parametrize(
    "keys", [{"accent": "red;}"}, {"accent": "#12"}, {"paper": "A3"}, {"date": 2026}]
)
def test_bad_branding_is_refused(keys):
    with pytest.raises(ValidationError):
        ReportKeys(**keys)


def test_the_manifests_date_comes_before_the_environments(monkeypatch):
    assert read_theme(ReportKeys()).date is None
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86399")
    assert read_theme(ReportKeys()).date == datetime.date(1970, 1, 1)
    assert read_theme(ReportKeys(date="2026-03-31")).date == datetime.date(2026, 3, 31)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "today")
    with pytest.raises(ManifestError, match="SOURCE_DATE_EPOCH"):
        read_theme(ReportKeys())


@pytest.mark.parametrize("name", ["logo.png", "logo.JPG", "logo.webp"])
def test_a_logo_travels_with_the_theme(make, tmp_path, name):
    Image.new("RGB", (60, 20), "red").save(tmp_path / name)
    theme = pickle.loads(pickle.dumps(read_theme(ReportKeys(logo=tmp_path / name, author="Lab"))))
    (tmp_path / name).unlink()
    assert len(make.pdf(theme=theme).pages[0].images) == 1
    assert "Lab" in make.html(theme=theme).text


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("logo.png", None, "cannot read"),
        ("logo.png", b"\x89PNG\r\n", "damaged"),
        ("logo.svg", b"<svg", "damaged"),
        ("logo.pdf", b"%PDF", "save .* as PNG"),
        pytest.param("logo.png", bytes(3_000_000), "over 2 MB", id="large"),
    ],
)
def test_a_bad_logo_is_refused_by_name(tmp_path, name, content, words):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(ManifestError, match=words) as caught:
        read_theme(ReportKeys(logo=tmp_path / name))
    assert name in str(caught.value)


def test_a_template_changes_one_block_and_keeps_the_rest(make, themed):
    theme = themed(
        {
            "report.html": EXTENDS + "{% block provenance %}<p>Signed for {{ title }}</p>"
            '<img alt="Seal" src="{{ asset("seal.svg") }}">{% endblock %}',
            "seal.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>',
            "custom.css": "@page { size: A5 }",
        }
    )
    text = make.html(theme=theme, title="<A>").text
    assert "Signed for <A>" in text
    assert "3.23 to 5.83" in text
    assert "SHA-256" not in text
    assert round(make.pdf(theme=theme).pages[0].mediabox.height) == 595
    assert "SHA-256" in make.html().text


def test_the_base_template_changes_every_page(make, themed):
    base = '{% extends "bootreport/base.html" %}{% block footer %}<p>Draft</p>{% endblock %}'
    assert make.html(theme=themed({"base.html": base})).text.endswith("Draft")


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"report.html": "\n{% block %}"}, "report.html, line 2"),
        ({"reprot.html": ""}, 'Did you mean "report.html"'),
    ],
)
def test_a_template_that_cannot_work_is_refused_at_the_start(themed, files, words):
    with pytest.raises(ManifestError, match=words):
        themed(files)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("\n{{ titel }}", "report.html, line 2 failed: 'titel' is undefined"),
        ('{% include "../secret.txt" %}', "there is no template"),
        ("{{ dataset.file }}", "report.html, line 1"),
        ('{{ asset("seal.png") }}', 'no image "seal.png"'),
        ('{% extends "report.html" %}', 'extend "bootreport/report.html"'),
    ],
)
def test_a_template_that_fails_is_named(make, themed, text, words):
    with pytest.raises(DataError, match=words):
        make.render(theme=themed({"report.html": text}))


RELEASED = """
{% block head %}<meta name="x" content="{{ medium }}">{% endblock %}
{% block subtitle %}S:{{ subtitle }}{% endblock %}
{% block introduction %}[1] {{ source.rows.used }} {{ introduction | join }}{{ super() }}{% endblock %}
{% block answer %}[2] {% for group in groups %}{{ group.name }}{% for a in group.answers %}
<p>{{ a.question }} {{ a.sentence }} ({{ a.estimate }}|{{ a.limits }}|{{ a.unit }}|{{ a.method }}|{{ a.verdict }})</p>
{% endfor %}{{ group.charts | length }}{{ group.cautions | length }}{{ group.data is defined }}{{ group.statistics | length }}
{% endfor %}{{ findings | length }}{{ tables | length }}{{ super() }}{% endblock %}
{% block cautions %}[3] {% for c in cautions %}{{ c.lead }}{{ c.text }}{% endfor %}{{ super() }}{% endblock %}
{% block chart %}[4] {{ results[0].estimate | figures(3) }} {{ results[0].level | percent }}{{ super() }}{% endblock %}
{% block evidence %}[5] {{ dataset.id }} {{ source.name }} {{ source.sha256 }} {{ source.column }}
{{ source.reading }} {{ source.notes }}{{ super() }}{% endblock %}
{% block methods %}[6] {{ meaning }} {{ methods | length }}{{ super() }}{% endblock %}
{% block provenance %}[7] {{ provenance | length }} {{ brand.ink }}{{ brand.wash }}{{ super() }}{% endblock %}
{% block footer %}[8] {{ title }}{% endblock %}
"""  # noqa: E501


@pytest.mark.parametrize("sites", ["A", "AB"])
def test_the_blocks_and_variables_of_the_first_release_still_work(make, themed, sites):
    index = (
        '{% extends "bootreport/index.html" %}{% block entry %}{{ entry.id }} {{ entry.status }}'
        " {{ entry.error }} {{ entry.formats }} {{ entry.out_of_date }} {{ entry.digest.title }}"
        " {{ entry.digest.headlines | join }}{{ super() }}{% endblock %}"
    )
    theme = themed({"report.html": EXTENDS + RELEASED, "index.html": index})
    results = [make.judged(site, "above", 2.0) for site in sites]
    rendered = make.render(*results, theme=theme, formats=("html", "pdf"))
    text = make.page(rendered.files["html"]).text
    assert re.findall(r"\[(\d)\]", text) == list("12345678")
    assert "(4.22|3.23 to 5.83|mg/kg|BCa|above)" in text
    assert "[4] 4.22 95%" in text
    entry = IndexEntry("soil", "built", None, rendered.digest, ("html",))
    assert "soil built None" in make.page(render_index([entry], theme)["index.html"]).text


def test_a_house_macro_is_used_on_every_page_and_the_others_stay(make, themed):
    macros = "{% macro figure(item, phone=false) %}<p>[{{ item.title }}]</p>{% endmacro %}"
    page = make.html(theme=themed({"macros.html": macros}))
    assert "[The values and the answer]" in page.brief
    assert "[Bootstrap distribution]" in page.text
    assert not page.all("figure")
    assert ["Percentile", "3.13", "5.62"] in [row[:3] for row in page.rows]


def test_the_head_of_a_house_frame_reaches_the_index(themed):
    frame = '{% extends "bootreport/base.html" %}{% block head %}<meta name="house">{% endblock %}'
    page = render_index([IndexEntry("soil", "failed")], themed({"base.html": frame}))["index.html"]
    assert b'<meta name="house">' in page
