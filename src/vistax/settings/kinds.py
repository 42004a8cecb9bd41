"""The kinds of value that settings take, read as people type them."""

import math
from collections.abc import Collection
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from vistax.errors import did_you_mean


class Section(BaseModel):
    """A group of settings. Its docstring is their heading, and theirs are their help."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
        validate_default=True,
        defer_build=True,
    )

    @staticmethod
    def check_together(settings: Any) -> None:
        """Raise a UserError where this section's values conflict with any other setting."""


def _as_list(value: Any) -> Any:
    """`10`, `10,20` and `[10, 20]` are all lists."""
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return value if isinstance(value, list | tuple) else [value]


def _as_names(value: Any) -> Any:
    """A name may hold a comma, so only brackets make a list of several."""
    return [] if value is None else value if isinstance(value, list | tuple) else [value]


def _as_none(value: Any) -> Any:
    """On the command line, `null` arrives as text."""
    return None if isinstance(value, str) and value.lower() in ("null", "none", "") else value


def _not_a_switch(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("it must be a number")
    return value


def one_of(choices: Collection[str]) -> BeforeValidator:
    def check(value: Any) -> Any:
        if not isinstance(value, str) or value not in choices:
            advice = did_you_mean(str(value), choices)
            raise ValueError(f"it must be one of {', '.join(choices)}.{advice}")
        return value

    return BeforeValidator(check)


Several = BeforeValidator(_as_list)
Nullable = BeforeValidator(_as_none)
Numeric = BeforeValidator(_not_a_switch)
Ascending = AfterValidator(lambda values: sorted(set(values)))
Distinct = AfterValidator(lambda values: list(dict.fromkeys(values)))
NotEmpty = Field(min_length=1)

Count = Annotated[int, Field(ge=1), Numeric]
Whole = Annotated[int, Field(ge=0), Numeric]
Positive = Annotated[float, Field(gt=0), Numeric]
Fraction = Annotated[float, Field(ge=0, le=1), Numeric]
TrainingSizes = Annotated[
    list[Count | Literal["all"]],
    BeforeValidator(lambda value: [] if _as_none(value) is None else _as_list(value)),
    AfterValidator(lambda sizes: sorted(set(sizes), key=lambda n: math.inf if n == "all" else n)),
]
Names = Annotated[list[str], BeforeValidator(_as_names)]
OptionalText = Annotated[str | None, Nullable]
