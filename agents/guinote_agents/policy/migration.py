"""What earlier releases stored, as this one has it. No other module knows their forms.

`suit-residual-v1` had no facts and no belief. With zeros for their weights, the present network
computes the same.
"""

import re
from typing import Any

import numpy as np

from guinote_agents.kernels.facts import SUIT_FACTS, TABLE_FACTS
from guinote_agents.policy.architecture import ARCHITECTURE, SUIT_OUTPUTS, has_belief
from guinote_agents.policy.tensor_file import Arrays, digest_of
from guinote_env.lowlevel import RANKS

_FIRST = "suit-residual-v1"
_DELETED = re.compile(r"(^|[+=])(expert(?=-v1($|[:+]))|policy(?=-v1:level=))-v1", re.IGNORECASE)


def successor(spec: str) -> str:
    """With version 2 in place of `expert-v1`, and of a level of `policy-v1`."""
    return _DELETED.sub(r"\1\2-v2", spec)


def present_policy(fields: dict[str, Any], weights: Arrays) -> tuple[dict[str, Any], Arrays]:
    """From a policy's header and weights."""
    if fields.get("architecture") != _FIRST:
        return fields, weights
    wide = {name: _widened(name, each, fields.get("players")) for name, each in weights.items()}
    return fields | {"architecture": ARCHITECTURE}, wide


def present_checkpoint(fields: dict[str, Any], arrays: Arrays) -> tuple[dict[str, Any], Arrays]:
    """The optimisers' moments and the actor's earlier selves are widened like the weights."""
    settings = fields["settings"]
    if settings.get("network.architecture", _FIRST) == _FIRST:
        for name, array in arrays.items():
            role = "critic" if name.startswith(("model.critic.", "critic.")) else "actor"
            if not settings.get(f"network.{role}"):
                players = settings["rules.players"] if role == "actor" else None
                arrays[name] = _widened(name, array, players)
    for named in (settings, fields["overrides"]):
        if str(named.get("network.architecture")).lower() == _FIRST:
            del named["network.architecture"]
        for name in named.keys() & {"teacher", "mix.opponents", "mix.partners"}:
            named[name] = _successors(named[name])
    opponents = fields.get("opponents", fields.get("guests", []))
    return fields | {"opponents": _successors(opponents)}, arrays


def weights_digest(weights: Arrays) -> str:
    """Of a built-in actor. Runs and evaluations know a widened one by the weights that it had."""
    if has_belief(weights):
        return digest_of(weights)
    first: dict[str, Any] = {"suit_in": np.s_[SUIT_FACTS:], "table_in": np.s_[:-TABLE_FACTS]}
    first |= dict.fromkeys(("suit_out", "suit_out_bias"), np.s_[..., :SUIT_OUTPUTS])
    return digest_of({name: each[first.get(name, ...)] for name, each in weights.items()})


def _successors(specs: Any) -> Any:
    return list(map(successor, specs)) if isinstance(specs, list) else specs and successor(specs)


def _widened(name: str, array: Any, players: object) -> Any:
    """A critic has no `players`, since it puts out no belief."""
    beliefs = 0, RANKS * (players == 2) + 3 * RANKS * (players == 4)
    paddings = {
        "suit_in": [(SUIT_FACTS, 0), (0, 0)],
        "table_in": [(0, TABLE_FACTS), (0, 0)],
        "suit_out": [(0, 0), beliefs],
        "suit_out_bias": [beliefs],
    }
    for part in paddings.keys() & name.split("."):
        if array.ndim == len(paddings[part]):
            return np.pad(array, paddings[part])
    return array
