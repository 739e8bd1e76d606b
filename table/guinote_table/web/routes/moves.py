"""A move for any client's position, with no session and no state, and its OpenAPI description."""

import secrets
from functools import cache
from importlib.metadata import version
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import FileResponse
from pydantic import BaseModel, ConfigDict, Field
from pydantic.json_schema import models_json_schema

from guinote_agents.policy.moves import move_in
from guinote_agents.policy.shipped import LEVELS, ShippedPolicy
from guinote_agents.positions.position import Position, read_position
from guinote_env import GuinoteError
from guinote_table import limits
from guinote_table.play.messages import parse
from guinote_table.refusals import STATIC, Refusal
from guinote_table.web.services import body_of

router = APIRouter(prefix="/api")

_SCHEMAS = "#/components/schemas/"
_HAND = ["1C", "2C", "4E", "5E", "6B", "7B"]
_EXAMPLE = {"players": 2, "deck": 40, "trump": "O", "face_up": "5O", "hand": _HAND}
_EXAMPLE |= {"trick": ["3C"], "played": [], "points": [0, 0], "legal": _HAND}
_REFUSALS = {
    "400": "The position is impossible, or a key is unknown. The message names it.",
    "403": "A page of another origin sent it, and the server has no --origin for that.",
    "413": f"It is over {limits.REQUEST_BYTES // 1024} kB.",
    "429": f"Over {limits.REQUESTS.per_second} requests a second came from this address.",
}


class Question(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    position: Any  # `read_position` checks it, in the words that `advise` has too
    level: int = Field(
        LEVELS[-1], ge=LEVELS[0], le=LEVELS[-1], description="From 1 to 5, the best play."
    )


class Move(BaseModel):
    action: str = Field(description="One of the position's legal actions.")
    probabilities: dict[str, float] = Field(
        description="By legal action. Levels 1 to 4 draw from them, and 5 takes the highest."
    )


class Error(BaseModel):
    error: str = Field(description="Its kind, like bad_request.")
    message: str = Field(description="Its cause, in English.")
    details: dict[str, Any] = Field(description="The values in the message.")


@router.post("/move")
async def move(request: Request) -> Move:
    question = parse(Question, await body_of(request))
    try:
        position = read_position(question.position)
    except GuinoteError as error:
        raise Refusal("bad_request", cause=str(error)) from None
    return Move(**move_in(position, ShippedPolicy(0, level=question.level), secrets.randbits(63)))


@router.get("/docs")
async def docs() -> FileResponse:
    return FileResponse(STATIC / "openapi" / "index.html")


@router.get("/openapi.json")
async def openapi() -> dict[str, Any]:
    return _description()


@cache
def _description() -> dict[str, Any]:
    """FastAPI's own would lack the request, which is read by hand to limit its size."""
    models: list[Any] = [(each, "validation") for each in (Position, Question, Move, Error)]
    schemas = models_json_schema(models, ref_template=f"{_SCHEMAS}{{model}}")[1]["$defs"]
    schemas["Question"]["properties"]["position"] = {"$ref": f"{_SCHEMAS}Position"}
    responses = {"200": {"description": "The move."} | _content(Move)}
    responses |= {code: {"description": text} | _content(Error) for code, text in _REFUSALS.items()}
    operation = {
        "operationId": "move",
        "summary": "The shipped policy's move in a position. It needs no session.",
        "requestBody": {"required": True}
        | _content(Question, example={"position": _EXAMPLE, "level": 3}),
        "responses": responses,
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "Guiñote", "version": version("guinote")},
        "paths": {"/api/move": {"post": operation}},
        "components": {"schemas": schemas},
    }


def _content(model: type[BaseModel], **more: Any) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": {"$ref": _SCHEMAS + model.__name__}} | more}}
