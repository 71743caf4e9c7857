"""What all tables of the manifest have in common."""

from pydantic import BaseModel, ConfigDict


class Keys(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)
