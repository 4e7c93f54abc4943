"""The base of every group of settings."""

from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from halotrace.errors import suggest


def _not_one(count: int) -> int:
    if count == 1:
        raise ValueError("one is too few. Use 0, or 2 or more.")
    return count


NoneOrSeveral = Annotated[int, Field(ge=0, le=10_000), AfterValidator(_not_one)]


class Section(BaseModel):
    """Refuses unknown keys. The values themselves come from ``config/config.yaml``."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, use_attribute_docstrings=True, allow_inf_nan=False
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        if isinstance(values, dict):
            for key in values:
                if key not in cls.model_fields:
                    hint = suggest(str(key), [*cls.model_fields], cls.nested_keys())
                    raise ValueError(f"'{key}' is not a setting here. {hint}")
        return values

    @classmethod
    def nested_keys(cls) -> list[str]:
        """The dotted keys of all sections below this one."""
        return [
            f"{name}.{key}"
            for name, field in cls.model_fields.items()
            if isinstance(inner := field.annotation, type) and issubclass(inner, Section)
            for key in [*inner.model_fields, *inner.nested_keys()]
        ]
