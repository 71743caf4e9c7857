"""What all tables of the manifest have in common.

Where a key's field has a `description`, that is the advice for any value that it does not take.
"""

from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo

from ..errors import did_you_mean
from ..model.names import label_of
from .paths import resolve

_Item = TypeVar("_Item")


class Keys(BaseModel):
    """A table of keys. It is validated with the folder where its paths start as the context."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def near_key(cls, key: str) -> str:
        """Suggest a key only if it is spelt almost alike: among so many, some are always near."""
        return did_you_mean(key, cls.model_fields, cutoff=0.75)


def as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def as_path(value: object, info: ValidationInfo) -> object:
    return resolve(value, info.context or Path()) if isinstance(value, str) else value


def _as_label(value: object) -> object:
    return value if isinstance(value, list | tuple | dict) else label_of(value)


Listed = Annotated[tuple[_Item, ...], BeforeValidator(as_list)]  # one item needs no brackets
FilePath = Annotated[Path, BeforeValidator(as_path)]
Label = Annotated[str, BeforeValidator(_as_label)]
Count = Annotated[int, Field(ge=1, strict=True)]
Positive = Annotated[float, Field(gt=0, strict=True)]
