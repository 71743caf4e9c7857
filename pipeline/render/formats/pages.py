"""Fill the templates: the user's where they have one, otherwise ours."""

import base64
import hashlib
import traceback
import unicodedata
from functools import lru_cache
from types import SimpleNamespace
from typing import Any

import jinja2
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import Markup, escape

from ...errors import BootreportError, DataError
from ..figures import svg
from ..theme import OURS, Theme, own_templates
from ..wording import numbers
from ..wording.text import date, printable

# Each medium has an environment of its own, and they share the compiled standard templates.
_COMPILED: dict[str, bytes] = {}
_STORE: Any = SimpleNamespace(get=_COMPILED.get, set=_COMPILED.__setitem__)


def fill(name: str, theme: Theme, medium: str, **variables: Any) -> str:
    """Render one template. A fault in a template of the user's is a DataError that names it."""
    accent = svg.legible(theme.accent)
    iso_date = theme.date and theme.date.isoformat()
    brand = {
        "organisation": theme.organisation,
        "author": theme.author,
        "date": iso_date and date(iso_date),
        "iso_date": iso_date,
        "logo": theme.logo,
        "paper": theme.paper,
        "accent": theme.accent,
        "ink": accent,
        "wash": svg.tint(accent, 0.07),
        # Colours that a house has chosen for white paper may not show on a dark page.
        "has_colours": any("color" in x or "background" in x for x in theme.templates.values()),
    }

    def asset(file: str) -> str:
        if file not in theme.assets:
            raise BootreportError(f'there is no image "{file}" in the templates folder')
        return theme.assets[file]

    try:
        template = _environment(tuple(theme.templates.items()), medium).get_template(name)
        return printable(template.render(brand=brand, asset=asset, **variables))
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        theirs = [frame for frame in frames if frame.filename in theme.templates]
        if not theme.templates:
            raise
        place = f"{theirs[-1].filename}, line {theirs[-1].lineno}" if theirs else name
        raise DataError(f"The template {place} failed: {_explain(error, name)}") from None


def warm_up() -> None:
    """Compile the standard templates before the first report waits for them."""
    for name in own_templates():
        _environment((), "pdf").get_template(name)


def _explain(error: Exception, name: str) -> str:
    if isinstance(error, RecursionError):
        return f'it uses itself. To build on the standard one, extend "{OURS}{name}".'
    if isinstance(error, jinja2.TemplateNotFound):
        return f'there is no template "{error.name}". Put it in the templates folder.'
    return f"{str(error).rstrip('.')}. Correct it, or remove the file to use the standard one."


@lru_cache(maxsize=4)
def _environment(templates: tuple[tuple[str, str], ...], medium: str) -> jinja2.Environment:
    theirs, ours = dict(templates), own_templates()

    def load(name: str) -> tuple[str, str, None] | None:
        if name in theirs:
            return theirs[name], name, None
        path = ours.get(name.removeprefix(OURS))
        return None if path is None else (path.read_text(encoding="utf-8"), str(path), None)

    # The sandbox keeps a borrowed template from reading files or reaching the network.
    environment = (SandboxedEnvironment if theirs else jinja2.Environment)(
        loader=jinja2.FunctionLoader(load),
        autoescape=lambda name: not str(name).endswith(".css"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=None if theirs else jinja2.MemcachedBytecodeCache(_STORE),
        optimized=False,  # folding constants costs more than it ever saves here
    )
    environment.filters.update(
        formula=_formula, figures=numbers.figures, percent=numbers.percent, fingerprint=_fingerprint
    )
    # Every template calls its macros through `show`, so a house's own are used throughout.
    show = SimpleNamespace()
    environment.globals.update(show=show, medium=medium)
    for name in ("macros.html", "brief.html"):
        for file in [OURS + name, *([name] if name in theirs else [])]:
            macros = vars(environment.get_template(file).module).items()
            vars(show).update((key, x) for key, x in macros if isinstance(x, jinja2.runtime.Macro))
    return environment


def _fingerprint(script: str) -> str:
    """Name a script for the page's security policy, under which no other can run."""
    return f"sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}"


def _formula(text: str) -> Markup:
    # The report's font has no subscript i and no ȳ, but it can build them.
    return escape(unicodedata.normalize("NFD", text)).replace("ᵢ", Markup("<sub>i</sub>"))
