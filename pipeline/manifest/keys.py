"""What all tables of the manifest have in common."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict

from ..errors import did_you_mean
from .patterns import check_not_address, check_path

FilePath = Annotated[Path, BeforeValidator(check_not_address), AfterValidator(check_path)]


class Keys(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


def near_key(key: str, model: type[Keys]) -> str:
    """Offer a key that is a slip away: among so many, some other always looks a little alike."""
    return did_you_mean(key, model.model_fields, cutoff=0.75)
