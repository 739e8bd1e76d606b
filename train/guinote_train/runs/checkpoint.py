"""The checkpoint file: all that a run needs to go on. Reading it needs no torch."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self, TypeAlias

from pydantic import BaseModel, Field, ValidationError

from guinote_agents.policy.file import PolicyHeader
from guinote_agents.policy.tensor_file import Arrays, kind_of, read_tensors, release, write_tensors
from guinote_env import GuinoteError
from guinote_train.runs.recipe import Recipe

FILE_NAME = "checkpoint.safetensors"
FORMAT_VERSION = 1


def is_run(path: Path) -> bool:
    """A run's folder, or its checkpoint under any name."""
    return (path / FILE_NAME).exists() if path.is_dir() else kind_of(path) == "checkpoint"


class Progress(BaseModel):
    """How far a run has come."""

    updates: int = Field(default=0, ge=0)
    steps: int = Field(default=0, ge=0)
    seconds: float = Field(default=0.0, ge=0)
    win_rates: dict[str, float] = {}

    def fraction(self, recipe: Recipe) -> float:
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
    guests: list[str] = []


@dataclass
class Checkpoint:
    recipe_name: str
    overrides: dict[str, Any]
    recipe: Recipe
    progress: Progress
    arrays: Arrays
    guests: list[str] = field(default_factory=list)  # what decides each one's play

    @classmethod
    def read(cls, run: Path) -> Self:
        """From a run's folder, or from the file itself."""
        path = run / FILE_NAME if run.is_dir() else run
        if not path.exists():
            raise GuinoteError(
                f"there is no run in {run}: give the --out folder of `guinote train`"
            )
        fields, arrays = read_tensors(path, "checkpoint", FORMAT_VERSION)
        try:
            header = _Header.model_validate(fields)
            recipe = Recipe.from_settings(header.settings)
        except (ValidationError, GuinoteError) as error:
            fault = error.errors()[0]["loc"][0] if isinstance(error, ValidationError) else error
            raise GuinoteError(
                f"{path} has a header that this release cannot use ({fault}): upgrade guinote"
            ) from None
        return cls(
            header.recipe_name, header.overrides, recipe, header.progress, arrays, header.guests
        )

    def write(self, run: Path) -> None:
        header = _Header(
            release=release(),
            recipe_name=self.recipe_name,
            overrides=self.overrides,
            settings=self.recipe.settings(),
            progress=self.progress,
            guests=self.guests,
        )
        write_tensors(
            run / FILE_NAME, "checkpoint", FORMAT_VERSION, header.model_dump(), self.arrays
        )

    def part(self, prefix: str) -> Arrays:
        named = self.arrays.items()
        return {
            name.removeprefix(prefix): array for name, array in named if name.startswith(prefix)
        }

    def policy(self) -> tuple[PolicyHeader, Arrays]:
        """The actor alone."""
        recipe = self.recipe
        origin = {"release": release(), "recipe": self.recipe_name, "steps": self.progress.steps}
        header = PolicyHeader.model_validate(
            {
                "width": recipe.network.width,
                "blocks": recipe.network.blocks,
                "players": recipe.rules.players,
                "decks": sorted({rules.deck for rules in recipe.tables()}),
                "plays": "best",
                "origin": origin | {"settings": recipe.settings()},
            }
        )
        return header, self.part("model.actor.")
