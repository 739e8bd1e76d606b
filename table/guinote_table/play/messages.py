"""Everything that a browser may send."""

from typing import Annotated, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, RootModel, ValidationError

from guinote_table.refusals import Refusal

Short = Annotated[str, Field(max_length=40)]
Shape = TypeVar("Shape", bound=BaseModel)


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Credentials(_Strict):
    name: str
    password: str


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
    level: Short = "medium"


class Signal(_Strict):
    type: Literal["ready", "hint", "back"]


class Message(RootModel[Annotated[Act | Queue | Start | Signal, Field(discriminator="type")]]):
    pass


def parse(shape: type[Shape], content: str | bytes) -> Shape:
    try:
        return shape.model_validate_json(content or "{}")
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        raise Refusal("bad_request", cause=f"{place} {fault['msg']}".strip()[:200]) from None
