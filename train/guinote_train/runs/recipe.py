"""Every setting of a training run. docs/training.md explains them."""

import re
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from guinote_agents.policy.architecture import MAX_BLOCKS, MAX_WIDTH, WIDTH_STEP
from guinote_agents.specs import MAX_SPEC_LENGTH
from guinote_env import GuinoteError, Rules
from guinote_env.game.rules import OPTIONS
from guinote_env.support.errors import brief, nearest
from guinote_env.support.seeds import MAX_SEED

MAX_DECISIONS_IN_UPDATE = 2**22  # about 1.5 GB of experience
PAST = "past"  # in the opponent pool: the actor's earlier selves
PAST_SELVES = 10
ROLES, POOL_ROLES = ("actor", "critic"), ("opponent", "partner")
_MAX_POOL = 1000
_MAX_THREADS = 256
# Beyond this, shares get so small that the threads mostly wait for the interpreter.
_MIN_ROWS_PER_THREAD = 512


def _not_a_flag(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("it should be a number")
    return value


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | int | float) else value


def _known_device(name: str) -> str:
    if not re.fullmatch(r"cpu|auto|mps|cuda(:[1-9]?[0-9])?", name.lower()):
        raise ValueError("it should be cpu, auto, cuda, cuda:N or mps")
    return name.lower()


def _unless_built_in(spec: str | None) -> str | None:
    return None if spec is None or spec.strip().lower() in ("built-in", "none") else spec.strip()


_Spec = Annotated[str, Field(min_length=1, max_length=MAX_SPEC_LENGTH)]
NetworkSpec = Annotated[_Spec | None, AfterValidator(_unless_built_in)]
Whole = Annotated[int, BeforeValidator(_not_a_flag)]
Real = Annotated[float, BeforeValidator(_not_a_flag)]
_Listed = BeforeValidator(_as_list)
_Agents = Annotated[tuple[str, ...], Field(max_length=_MAX_POOL), _Listed]
_Weights = Annotated[tuple[Annotated[Real, Field(gt=0, le=1e9)], ...], _Listed]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class NetworkSettings(Section):
    actor: NetworkSpec = None
    critic: NetworkSpec = None
    architecture: Literal["suit-residual-v2"] = "suit-residual-v2"
    compiled: bool = True
    width: Whole = Field(default=64, gt=0, le=MAX_WIDTH, multiple_of=WIDTH_STEP)
    blocks: Whole = Field(default=2, ge=1, le=MAX_BLOCKS)
    critic_width: Whole = Field(default=64, gt=0, le=MAX_WIDTH, multiple_of=WIDTH_STEP)
    critic_blocks: Whole = Field(default=2, ge=1, le=MAX_BLOCKS)


class MixSettings(Section):
    decks: Annotated[tuple[Literal[8, 36, 40, 48], ...], _Listed] = Field(
        default=(), max_length=100
    )
    opponents: _Agents = ()
    opponent_weights: _Weights = ()
    opponent_share: Real = Field(default=0.0, ge=0, le=1)
    partners: _Agents = ()
    partner_weights: _Weights = ()
    partner_share: Real = Field(default=0.0, ge=0, le=1)

    @model_validator(mode="after")
    def _check_shares(self) -> Self:
        for role in POOL_ROLES:
            agents, weights = getattr(self, f"{role}s"), getattr(self, f"{role}_weights")
            if bool(agents) != bool(getattr(self, f"{role}_share")):
                raise GuinoteError(
                    f"mix.{role}s and mix.{role}_share go together: set both or none"
                )
            if weights and len(weights) != len(agents):
                raise GuinoteError(
                    f"mix.{role}_weights has {len(weights)} numbers for {len(agents)} agents:"
                    f" give one for each of mix.{role}s"
                )
        if self.opponent_share + self.partner_share > 1:
            raise GuinoteError("mix.opponent_share and mix.partner_share must add up to 1 or less")
        return self

    def shares(self, role: str) -> list[tuple[str, float]]:
        """Each opponent's or partner's spec, with its share of all the hands."""
        specs, share = getattr(self, f"{role}s"), getattr(self, f"{role}_share")
        weights = getattr(self, f"{role}_weights") or [1] * len(specs)
        return [
            (spec, share * each / sum(weights)) for spec, each in zip(specs, weights, strict=True)
        ]

    @property
    def uses_past(self) -> bool:
        return PAST in map(str.lower, self.opponents + self.partners)


class PPOSettings(Section):
    hands: Whole = Field(default=2048, ge=1, le=2**20)
    turns: Whole = Field(default=32, ge=1, le=1024)
    minibatch: Whole = Field(default=4096, ge=1, le=2**17)
    actor_share: Real = Field(default=0.4, gt=0, le=1)
    critic_share: Real = Field(default=1.0, gt=0, le=1)
    epochs: Whole = Field(default=1, ge=1, le=100)
    lr: Real = Field(default=2e-3, gt=0, le=1)
    muon_lr: Real = Field(default=0.02, gt=0, le=1)
    muon_inputs: bool = False
    critic_lr_factor: Real = Field(default=1.0, gt=0, le=1000)
    warmup: Real = Field(default=0.0, ge=0, le=1)
    clip: Real = Field(default=0.2, gt=0, lt=1)
    lam: Real = Field(default=0.7, ge=0, le=1)
    entropy: Real = Field(default=0.03, ge=0, le=10)
    final_entropy: Real = Field(default=0.005, ge=0, le=10)
    shaping: Real = Field(default=1.0, ge=0, le=100)
    win_weight: Real = Field(default=0.2, gt=0, le=100)

    @model_validator(mode="after")
    def _check_sizes(self) -> Self:
        decisions = self.hands * self.turns
        if not self.minibatch <= decisions <= MAX_DECISIONS_IN_UPDATE:
            raise GuinoteError(
                f"ppo.hands x ppo.turns is {decisions:,}, but must be from ppo.minibatch"
                f" ({self.minibatch:,}) to {MAX_DECISIONS_IN_UPDATE:,}"
            )
        return self

    @property
    def minibatches(self) -> int:
        return self.hands * self.turns // self.minibatch


class LogSettings(Section):
    actors: Whole = Field(default=10, ge=0, le=1000)
    checkpoint_seconds: Real = Field(default=30, ge=0)
    evaluations: Whole = Field(default=10, ge=0, le=10_000)
    evaluation_deals: Whole = Field(default=500, ge=1, le=10**6)
    opponents: _Agents = ("random", "heuristic")


class Recipe(Section):
    seed: Whole = Field(default=0, ge=0, le=MAX_SEED)
    steps: Whole | None = Field(default=None, ge=1, le=10**15)
    minutes: Real | None = Field(default=None, gt=0)
    threads: Whole | None = Field(default=None, ge=1, le=_MAX_THREADS)
    device: Annotated[str, AfterValidator(_known_device)] = "cpu"
    algorithm: _Spec | None = None
    start: str | None = None
    teacher: str | None = None
    teacher_name: str | None = None
    plays: Literal["best", "sample"] | None = None
    rules: Annotated[Rules, BeforeValidator(lambda options: Rules(**options))] = Rules()
    network: NetworkSettings = NetworkSettings()
    ppo: PPOSettings = PPOSettings()
    mix: MixSettings = MixSettings()
    log: LogSettings = LogSettings()

    @model_validator(mode="after")
    def _check_budget(self) -> Self:
        if (self.steps is None) == (self.minutes is None):
            raise GuinoteError("a recipe needs one budget: set either steps or minutes")
        if self.threads and self.threads > min(self.ppo.hands, self.ppo.minibatch // 2):
            raise GuinoteError(
                "threads must be at most ppo.hands, and at most half of ppo.minibatch"
            )
        return self

    @model_validator(mode="after")
    def _check_mix(self) -> Self:
        if self.mix.partners and self.rules.players == 2:
            raise GuinoteError("with 2 players nobody has a partner: drop mix.partners")
        if self.mix.decks and self.rules.deck not in self.mix.decks:
            raise GuinoteError(f"mix.decks must include rules.deck, which is {self.rules.deck}")
        for role in POOL_ROLES:
            for spec, share in self.mix.shares(role):
                if round(share * self.ppo.hands, 6) < 1:
                    raise GuinoteError(
                        f"mix.{role}_share gives {brief(spec)} less than one hand: raise that, its"
                        " weight or ppo.hands"
                    )
        if self.teacher and (self.mix.opponents or self.mix.partners):
            raise GuinoteError("a teacher plays every seat: drop mix.opponents and mix.partners")
        if len(self.mix.decks) > self.ppo.hands:
            raise GuinoteError("mix.decks has more entries than ppo.hands has hands: shorten it")
        return self

    def threads_on(self, cores: int) -> int:
        useful = min(self.ppo.hands, max(1, self.ppo.minibatch // _MIN_ROWS_PER_THREAD))
        return self.threads or min(cores, useful, _MAX_THREADS)

    def tables(self) -> list[Rules]:
        """The rules that the hands take in turn."""
        return [replace(self.rules, deck=deck) for deck in self.mix.decks] or [self.rules]

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> Self:
        """From dotted names, such as {"ppo.lr": 1e-3}. Whatever is left out has its default."""
        nested: dict[str, Any] = {}
        for name, value in settings.items():
            if name not in SETTING_NAMES:
                raise GuinoteError(f"there is no setting {brief(name)}: {_suggest(name)}")
            section, _, key = name.rpartition(".")
            (nested.setdefault(section, {}) if section else nested)[key] = value
        try:
            return cls.model_validate(nested)
        except ValidationError as error:
            raise GuinoteError("; ".join(map(_explain, error.errors()))) from None

    def settings(self) -> dict[str, Any]:
        """All of them, by dotted name."""
        return flatten(self.model_dump(exclude={"rules"}) | {"rules": asdict(self.rules)})


_SECTIONS = {
    "rules": OPTIONS,
    "network": NetworkSettings.model_fields,
    "ppo": PPOSettings.model_fields,
    "mix": MixSettings.model_fields,
    "log": LogSettings.model_fields,
}
SETTING_NAMES = (
    *(name for name in Recipe.model_fields if name not in _SECTIONS),
    *(f"{section}.{name}" for section, names in _SECTIONS.items() for name in names),
)
_SYNONYMS = {
    "learning_rate": "lr",
    "lambda": "lam",
    "gae_lambda": "lam",
    "batch_size": "minibatch",
    "num_envs": "hands",
    "num_steps": "turns",
}


def flatten(nested: Mapping[str, Any]) -> dict[str, Any]:
    """One level of sections as dotted names in lower case."""
    flat: dict[str, Any] = {}
    for outer, content in nested.items():
        is_section = isinstance(content, dict)
        for inner, value in content.items() if is_section else [("", content)]:
            name = (f"{outer}.{inner}" if is_section else outer).lower()
            if name in flat:
                raise GuinoteError(
                    f"{brief(name)} is set twice, in different letter case: keep one"
                )
            flat[name] = value
    return flat


def _suggest(name: str) -> str:
    last = name.rpartition(".")[2]
    misplaced = [
        known for known in SETTING_NAMES if known.split(".")[-1] == _SYNONYMS.get(last, last)
    ]
    return nearest(misplaced[0] if misplaced else name, SETTING_NAMES)


def _explain(fault: Any) -> str:
    cause = fault.get("ctx", {}).get("error")
    if isinstance(cause, GuinoteError):
        return f"rules.{cause}" if fault["loc"] == ("rules",) else str(cause)
    reason = str(cause) if cause else fault["msg"].replace("Input", "it")
    return f"{'.'.join(map(str, fault['loc'][:2]))} cannot be {brief(fault['input'])}: {reason}"
