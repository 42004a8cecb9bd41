"""What the pages may send to the server."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from vistax.collection.correcting.corrections import as_written

MAX_SCREEN, MAX_NAME = 500, 200


def _as_saved(typed: str) -> str:
    """A category's name as the table will give it back."""
    name = as_written(typed).strip()
    if len(name) > MAX_NAME or re.search("[\0-\x1f]", name):
        raise ValueError(f"a category's name is one line of at most {MAX_NAME} characters")
    return name


NameOrNothing = Annotated[str, AfterValidator(_as_saved)]
Name = Annotated[NameOrNothing, Field(min_length=1)]


class Message(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, strict=True)


class GivenVerdict(Message):
    image: int
    category: NameOrNothing  # nothing, where nobody could tell
    is_right: bool
    proposed: NameOrNothing = ""  # what the screen said that it was


class Renaming(Message):
    """A row of the table."""

    action: Literal["rename", "merge"]
    category: Name
    to: Name


class Question(Message):
    """Each of the labelling page's questions fills in the fields that it needs."""

    sample: str | None = None
    way: Literal["check", "improve"] = "check"
    category: str | None = None
    categories: list[str] = []
    size: int = Field(48, ge=1, le=MAX_SCREEN)
    tab: str = ""  # a name for the browser's tab
    without: list[int] = []  # images that are not to be shown yet
    verdicts: list[GivenVerdict] = []
    is_undo: bool = False
    names: tuple[Name, Name] | None = None  # a category's old name and its new one
    add: list[Renaming] = []
    remove: list[Renaming] = []


class ReviewChange(Message):
    version: int  # of the table that the page knows
    add: list[dict[str, str]]
    remove: list[dict[str, str]]
