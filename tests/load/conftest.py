import io
import re
import tomllib

import openpyxl
import pytest

from bootreport import DataError
from bootreport.load import DataFile, load_dataset
from bootreport.load.readers import file_types
from bootreport.manifest import Dataset


@pytest.fixture
def load():
    """Load text or bytes under some manifest keys."""
    file_types._cache.clear()

    def load(content, **keys):
        content = content.encode() if isinstance(content, str) else content
        data_file = DataFile.of("data.csv", content)
        return load_dataset(Dataset(id="test", file="data.csv", **keys), data_file)

    return load


@pytest.fixture
def values(load):
    def values(content, **keys):
        (group,) = load(content, **keys).groups
        return group.sample.values.tolist()

    return values


@pytest.fixture
def refusal(load):
    def refusal(content, **keys):
        with pytest.raises(DataError) as caught:
            load(content, **keys)
        assert str(caught.value).startswith("data.csv: ")
        return str(caught.value)

    return refusal


@pytest.fixture
def settled(load, refusal):
    """Load what stops a dataset, after pasting the lines of its message's first answer."""

    def settled(content, answer=0, **keys):
        message = refusal(content, **keys)
        assert "skip_unusable" not in message
        _, _, together = message.partition("settle them all:\n")
        lines = re.findall(r"^  .*?: (\w+ = .*)$", message, re.M)[answer]
        pasted = together or re.sub(r" and (\w+ = )", r"\n\1", lines)
        return load(content, **(keys | tomllib.loads(pasted)))

    return settled


@pytest.fixture
def xlsx():
    def xlsx(edit=None, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        if edit:
            edit(book)
        book.save(saved := io.BytesIO())
        return saved.getvalue()

    return xlsx
