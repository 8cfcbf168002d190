"""The base of every config section."""

from pydantic import BaseModel, ConfigDict


class Settings(BaseModel):
    """Refuses unknown keys, so that a typing error cannot pass for a setting."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)
