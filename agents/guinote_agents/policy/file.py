"""The policy file: a header that says what it is for, and its weights."""

from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from guinote_agents.policy.architecture import (
    ARCHITECTURE,
    MAX_BLOCKS,
    MAX_WIDTH,
    OBSERVATION_VERSION,
    WIDTH_STEP,
    policy_inputs,
    suit_outputs_of,
    weight_shapes,
)
from guinote_agents.policy.migration import present_policy
from guinote_agents.policy.tensor_file import Arrays, read_tensors, write_tensors
from guinote_env import GuinoteError
from guinote_env.support.errors import brief
from guinote_env.support.files import Where
from guinote_env.support.folders import without_folders

FORMAT_VERSION = 2
MIN_TEMPERATURE, MAX_TEMPERATURE = 0.01, 1000


class NotFinite(GuinoteError):
    """A network's weights or outputs have overflowed."""


class PolicyHeader(BaseModel):
    model_config = ConfigDict(frozen=True)

    architecture: str = ARCHITECTURE  # for a user's network, a description that is never imported
    observation_version: int = OBSERVATION_VERSION
    width: int | None = Field(default=None, gt=0, le=MAX_WIDTH, multiple_of=WIDTH_STEP)
    blocks: int | None = Field(default=None, ge=1, le=MAX_BLOCKS)
    players: Literal[2, 4]
    decks: list[Literal[8, 36, 40, 48]] = Field(min_length=1)
    plays: Literal["best", "sample"]
    temperature: float | None = Field(default=None, ge=MIN_TEMPERATURE, le=MAX_TEMPERATURE)
    beginner: Literal[True] | None = None
    origin: dict[str, Any]

    @field_validator("architecture", "origin")
    @classmethod
    def _drop_folders(cls, value: Any) -> Any:
        """Here, so that no writer can forget it, and an older file's go at its next export."""
        if isinstance(value, dict):
            return {name: cls._drop_folders(each) for name, each in value.items()}
        if isinstance(value, list | tuple):
            return [cls._drop_folders(each) for each in value]
        return without_folders(value) if isinstance(value, str) else value

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if self.is_built_in and None in (self.width, self.blocks):
            raise ValueError(f"{self.architecture} needs width and blocks")
        return self

    @property
    def is_built_in(self) -> bool:
        return self.architecture == ARCHITECTURE

    @property
    def has_style(self) -> bool:
        """Whether it plays by other logits than its network's."""
        return (self.temperature, self.beginner) != (None, None)

    def to_dict(self) -> dict[str, Any]:
        """As files store it: without the fields that are not set."""
        return {name: value for name, value in self.model_dump().items() if value is not None}


def write_policy(path: Path, header: PolicyHeader, weights: Arrays) -> None:
    check_weights(path, header, weights)
    write_tensors(path, "policy", FORMAT_VERSION, header.to_dict(), weights)


def read_policy(path: Path) -> tuple[PolicyHeader, Arrays]:
    fields, weights = present_policy(*read_tensors(path, "policy", FORMAT_VERSION))
    _require(path, fields, "architecture", ARCHITECTURE)
    header = parse_header(path, fields)
    check_weights(path, header, weights)
    return header, {name: array.astype(np.float32) for name, array in weights.items()}


def parse_header(source: Where, fields: dict[str, Any]) -> PolicyHeader:
    _require(source, fields, "observation_version", OBSERVATION_VERSION)
    try:
        return PolicyHeader.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        detail = ": ".join(map(str, [*fault["loc"][:1], fault["msg"]]))
        raise GuinoteError(f"{source} has a bad header ({detail}): export it again") from None
    except RecursionError:
        raise GuinoteError(f"{source} has a header that nests too deep: export it again") from None


def _require(source: Where, fields: dict[str, Any], name: str, value: object) -> None:
    if fields.get(name) != value:
        raise GuinoteError(
            f"{source} needs {name} {brief(fields.get(name))}, which this release lacks:"
            " upgrade guinote"
        )


def check_weights(path: Path, header: PolicyHeader, weights: Arrays) -> None:
    if not header.is_built_in or header.width is None or header.blocks is None:
        raise GuinoteError(f"{path} can hold only the built-in network: export this one as ONNX")
    inputs, suit_outputs = policy_inputs(header.players), suit_outputs_of(header.players)
    shapes = weight_shapes(inputs, header.width, header.blocks, suit_outputs)
    if {name: array.shape for name, array in weights.items()} != shapes:
        raise GuinoteError(f"the weights of {path} do not fit its header: export it again")
    kinds = np.float32, np.float16
    if not all(array.dtype in kinds and np.isfinite(array).all() for array in weights.values()):
        raise NotFinite(f"the weights of {path} are not finite float32 numbers: train it again")
