"""The checkpoint file: all that a run needs to go on. Reading it needs no torch."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self, TypeAlias, TypeVar

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from guinote_agents.policy.architecture import V1
from guinote_agents.policy.file import PolicyHeader
from guinote_agents.policy.runs import CHECKPOINT_NAME, CHECKPOINT_VERSION, Snapshot, actor_header
from guinote_agents.policy.tensor_file import Arrays, read_tensors, release, write_tensors
from guinote_agents.specs import with_versions_of
from guinote_env import GuinoteError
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


class _Header(BaseModel):
    release: str
    recipe_name: str
    overrides: dict[str, Any]
    settings: dict[str, Any]
    progress: Progress
    opponents: list[str] = Field([], validation_alias=AliasChoices("opponents", "guests"))
    actors: list[Snapshot] = []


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
        path = run / CHECKPOINT_NAME if run.is_dir() else run
        if not path.exists():
            raise GuinoteError(
                f"there is no run in {run}: give the --out folder of `guinote train`"
            )
        fields, arrays = read_tensors(path, "checkpoint", CHECKPOINT_VERSION)
        try:
            header = _Header.model_validate(fields)
            recipe = Recipe.from_settings({"network.architecture": V1} | header.settings)
        except (ValidationError, GuinoteError) as error:
            fault = error.errors()[0]["loc"][0] if isinstance(error, ValidationError) else error
            raise GuinoteError(
                f"{path} has a header that this release cannot use ({fault}): upgrade guinote"
            ) from None
        kept = header.opponents, header.actors
        return cls(header.recipe_name, header.overrides, recipe, header.progress, arrays, *kept)

    def write(self, run: Path) -> None:
        header = _Header(
            release=release(),
            recipe_name=self.recipe_name,
            overrides=self.overrides,
            settings=self.recipe.settings(),
            progress=self.progress,
            opponents=self.opponents,
            actors=self.actors,
        )
        write_tensors(
            run / CHECKPOINT_NAME,
            "checkpoint",
            CHECKPOINT_VERSION,
            header.model_dump(),
            self.arrays,
        )

    def versioned(self, spec: str) -> str:
        """With each built-in agent as the version that the run began with."""
        return with_versions_of(self.opponents, spec)

    def part(self, prefix: str) -> Arrays:
        return under(prefix, self.arrays)

    def actor_header(self) -> PolicyHeader:
        return actor_header(self.recipe_name, self.recipe.settings(), self.progress.steps)
