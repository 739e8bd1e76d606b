"""The settings that change as a run goes on."""

from typing import NamedTuple

from guinote_train.runs.recipe import PPOSettings

_SHAPING_ENDS_AT = 0.8


class StepSizes(NamedTuple):
    adam: float
    muon: float


class Schedule(NamedTuple):
    step_sizes: dict[str, StepSizes]  # of the actor and of the critic
    entropy: float
    shaping: float


def schedule_at(progress: float, settings: PPOSettings) -> Schedule:
    """`progress` is the fraction of the budget that is spent."""
    warmup = min(1.0, progress / settings.warmup) ** 2 if settings.warmup else 1.0
    factors = {"actor": warmup, "critic": settings.critic_lr_factor}
    decayed = {role: (1 - progress) * each for role, each in factors.items()}
    return Schedule(
        {
            role: StepSizes(settings.lr * each, settings.muon_lr * each)
            for role, each in decayed.items()
        },
        entropy=settings.entropy + progress * (settings.final_entropy - settings.entropy),
        shaping=settings.shaping * max(0.0, 1 - progress / _SHAPING_ENDS_AT),
    )
