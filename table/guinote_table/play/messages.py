"""Everything that a browser may send."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, RootModel, ValidationError

from guinote_table.refusals import Refusal

Short = Annotated[str, Field(max_length=40)]
Shape = TypeVar("Shape", bound=BaseModel)


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Credentials(_Strict):
    name: str
    password: str


class Login(Credentials):
    ask_first: bool = False  # refuse, if the guest has something that cannot come along


class NewPassword(_Strict):
    old: str
    new: str


class NewTable(_Strict):
    rules: dict[Short, int | bool] = {}
    others: list[Short] | None = None  # from seat 1 on, each a level or "person"
    ranked: bool = False
    public: bool = False
    clock: int = Field(default=30, ge=5, le=300)


class Sitting(_Strict):
    seat: int | None = None


class Act(_Strict):
    type: Literal["act"]
    action: Short
    turn: int  # as the last scene gave it, so that a late or repeated click does nothing


class Queue(_Strict):
    type: Literal["queue"]
    action: Short
    wanted: bool = True


class Start(_Strict):
    type: Literal["start"]
    level: Short | None = None  # by default that of the table's other CPUs


class Free(_Strict):
    type: Literal["free"]
    seat: int


class Signal(_Strict):
    type: Literal["ready", "reviewing", "seen", "hint", "back", "ping"]


class Message(
    RootModel[Annotated[Act | Queue | Start | Free | Signal, Field(discriminator="type")]]
):
    pass


def parse(shape: type[Shape], content: str | bytes) -> Shape:
    try:
        return shape.model_validate_json(content or "{}")
    except ValidationError as error:
        raise bad_request(error.errors()[0]) from None


def bad_request(fault: Mapping[str, Any]) -> Refusal:
    """From one of pydantic's errors."""
    place = ".".join(map(str, fault["loc"]))
    return Refusal("bad_request", cause=f"{place} {fault['msg']}".strip()[:200])
