"""The policy file: a header that says what it is for, and float32 weights."""

from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from guinote_agents.policy.architecture import (
    MAX_BLOCKS,
    MAX_WIDTH,
    NAME,
    OBSERVATION_VERSION,
    WIDTH_STEP,
    policy_inputs,
    weight_shapes,
)
from guinote_agents.policy.tensor_file import Arrays, read_tensors, write_tensors
from guinote_env import GuinoteError
from guinote_env.support.errors import brief

FORMAT_VERSION = 1


class PolicyHeader(BaseModel):
    model_config = ConfigDict(frozen=True)

    architecture: str = NAME
    observation_version: int = OBSERVATION_VERSION
    width: int = Field(gt=0, le=MAX_WIDTH, multiple_of=WIDTH_STEP)
    blocks: int = Field(ge=1, le=MAX_BLOCKS)
    players: Literal[2, 4]
    decks: list[Literal[36, 40, 48]] = Field(min_length=1)
    plays: Literal["best", "sample"]
    origin: dict[str, Any]


def write_policy(path: Path, header: PolicyHeader, weights: Arrays) -> None:
    _check_weights(path, header, weights)
    write_tensors(path, "policy", FORMAT_VERSION, header.model_dump(), weights)


def read_policy(path: Path) -> tuple[PolicyHeader, Arrays]:
    fields, weights = read_tensors(path, "policy", FORMAT_VERSION)
    for name in ("architecture", "observation_version"):
        if fields.get(name) != PolicyHeader.model_fields[name].default:
            raise GuinoteError(
                f"{path} needs {name} {brief(fields.get(name))}, which this release lacks:"
                " upgrade guinote"
            )
    try:
        header = PolicyHeader.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        raise GuinoteError(
            f"{path} has a bad header ({fault['loc'][0]}: {fault['msg']}): export it again"
        ) from None
    _check_weights(path, header, weights)
    return header, weights


def _check_weights(path: Path, header: PolicyHeader, weights: Arrays) -> None:
    inputs = policy_inputs(header.players)
    shapes = weight_shapes(inputs, header.width, header.blocks)
    if {name: array.shape for name, array in weights.items()} != shapes:
        raise GuinoteError(f"the weights of {path} do not fit its header: export it again")
    if not all(
        array.dtype == np.float32 and np.isfinite(array).all() for array in weights.values()
    ):
        raise GuinoteError(f"the weights of {path} are not finite float32 numbers: train it again")
