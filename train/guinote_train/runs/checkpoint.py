"""The checkpoint file: all that a run needs to go on. Reading it needs no torch."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self, TypeAlias, TypeVar

from pydantic import BaseModel, Field

from guinote_agents.policy.file import PolicyHeader
from guinote_agents.policy.runs import (
    CHECKPOINT_NAME,
    CHECKPOINT_VERSION,
    CheckpointHeader,
    Run,
    Snapshot,
    actor_header,
    checking_header,
)
from guinote_agents.policy.tensor_file import Arrays, release, write_tensors
from guinote_agents.specs import with_versions_of
from guinote_train.runs.recipe import Recipe

Value = TypeVar("Value")


def with_prefix(prefix: str, arrays: Mapping[str, Value]) -> dict[str, Value]:
    return {prefix + name: array for name, array in arrays.items()}


def under(prefix: str, arrays: Mapping[str, Value]) -> dict[str, Value]:
    """Those whose names start so, without that start."""
    named = arrays.items()
    return {name.removeprefix(prefix): each for name, each in named if name.startswith(prefix)}


class Progress(BaseModel):
    """How far a run has come. `train` returns one, and gives one to `report` after each update.

    Attributes:
        updates: How many updates have been made.
        steps: How many decisions have been learnt from.
        seconds: How long the run has trained.
        win_rates: The last evaluation's share of hands won, by opponent.
        agreement: With a teacher, the share of equal choices in hands that training never saw.
        figures: In a report, the last update's figures, by the names of their curves.
        networks: In a report, the "actor" and the "critic" that are being trained. They are not
            copies.
    """

    updates: int = Field(default=0, ge=0)
    steps: int = Field(default=0, ge=0)
    seconds: float = Field(default=0.0, ge=0)
    win_rates: dict[str, float] = {}
    agreement: float | None = None  # with a teacher, on hands that training never saw
    # The last update's, by the names of their curves.
    figures: dict[str, float] = Field(default={}, exclude=True)
    # The actor and the critic that are being trained, by those names. They are no copies.
    networks: dict[str, Any] = Field(default={}, exclude=True, repr=False)

    def fraction(self, recipe: Recipe) -> float:
        """The part of a budget that is spent, from 0 to 1.

        Args:
            recipe: The run's recipe, whose `minutes` or `steps` are the budget.
        """
        spent = (
            self.seconds / (60 * recipe.minutes)
            if recipe.minutes
            else self.steps / (recipe.steps or 1)
        )
        return min(1.0, spent)


Report: TypeAlias = Callable[[Progress, float], None]  # with the fraction done


@dataclass
class Checkpoint:
    recipe_name: str
    overrides: dict[str, Any]
    recipe: Recipe
    progress: Progress
    arrays: Arrays
    opponents: list[str] = field(default_factory=list)  # what decides each frozen seat's play
    actors: list[Snapshot] = field(default_factory=list)  # those that are kept in the folder

    @classmethod
    def read(cls, run: Path) -> Self:
        """From a run's folder, or from the file itself."""
        found = Run(run)
        with checking_header(found.file):
            header = found.stored
            recipe, progress = Recipe.from_settings(header.settings), Progress(**header.progress)
        kept = header.opponents, header.actors
        return cls(header.recipe_name, header.overrides, recipe, progress, found.arrays, *kept)

    def write(self, run: Path) -> None:
        header = CheckpointHeader(
            release=release(),
            recipe_name=self.recipe_name,
            overrides=self.overrides,
            settings=self.recipe.settings(),
            progress=self.progress.model_dump(),
            opponents=self.opponents,
            actors=self.actors,
        ).model_dump()
        write_tensors(run / CHECKPOINT_NAME, "checkpoint", CHECKPOINT_VERSION, header, self.arrays)

    def versioned(self, spec: str) -> str:
        """With each built-in agent as the version that the run began with."""
        return with_versions_of(self.opponents, spec)

    def part(self, prefix: str) -> Arrays:
        return under(prefix, self.arrays)

    def actor_header(self) -> PolicyHeader:
        return actor_header(self.recipe_name, self.recipe.settings(), self.progress.steps)
