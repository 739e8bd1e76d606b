"""The trainer's three calls to an algorithm, with their checks. On a GPU, torch compiles each."""

from collections.abc import Mapping
from typing import Any

from torch import Tensor

from guinote_env import GuinoteError
from guinote_train.algorithms.algorithm import Algorithm
from guinote_train.learning.rollout import Minibatch, sample_actions
from guinote_train.networks.interface import Columns, Tensors, blaming

_ALWAYS_KEPT = ("action_mask", "sign", "self_play", "weight", "noise")


def decide(algorithm: Algorithm, seen: Tensors) -> Tensors:
    """One turn's columns, with each hand's `action`."""
    inputs, mask = _inputs(algorithm, seen), seen["action_mask"]
    with blaming(algorithm, "act"):
        columns = algorithm.act(seen | inputs)
    _check(algorithm, "act", columns, mask.shape[:1])
    if "policy" not in columns or columns["policy"].shape != mask.shape:
        raise GuinoteError(f"{algorithm} must return a `policy` of shape (hands, 56) from act")
    action = sample_actions(columns["policy"], mask, seen["action_noise"])
    return {name: seen[name] for name in _ALWAYS_KEPT} | inputs | {**columns, "action": action}


def with_targets(algorithm: Algorithm, rollout: Tensors, following: Tensors) -> Tensors:
    """From (turns, hands, ...) to a row for each decision. Figures stay single numbers."""
    with blaming(algorithm, "targets"):
        targets = algorithm.targets(dict(rollout), following | _inputs(algorithm, following))
    _check(algorithm, "targets", targets, rollout["action"].shape, ())
    columns = {**rollout, **targets}
    return {name: each.flatten(0, 1) if each.ndim else each for name, each in columns.items()}


def checked_loss(algorithm: Algorithm, rollout: Tensors, rows: Tensor) -> tuple[Tensor, Tensors]:
    with blaming(algorithm, "loss"):
        returned = algorithm.loss(Minibatch(rollout, rows))
    if not (
        isinstance(returned, tuple) and len(returned) == 2 and isinstance(returned[1], Mapping)
    ):
        raise GuinoteError(
            f"{algorithm} must return a number and a dict from loss, like `loss, {{}}`"
        )
    loss, figures = returned[0], {**returned[1], "loss/total": returned[0]}
    _check(algorithm, "loss", figures, ())
    return loss, {name: each.detach() for name, each in figures.items()}


def _inputs(algorithm: Algorithm, seen: Columns) -> Tensors:
    return {k: v for network in algorithm.networks() for k, v in network.encode(seen).items()}


def _check(algorithm: Algorithm, method: str, columns: Any, *starts: tuple[int, ...]) -> None:
    """Each tensor's shape must begin with one of `starts`, where () is a single number."""
    if not isinstance(columns, Mapping):
        raise GuinoteError(f"{algorithm} must return a dict of tensors from {method}")
    for name, each in columns.items():
        shape = tuple(each.shape) if isinstance(each, Tensor) else None
        if shape is None or not any(shape[: max(1, len(one))] == tuple(one) for one in starts):
            found = type(each).__name__ if shape is None else f"shape {shape}"
            wanted = " or ".join(f"starts with {tuple(one)}" if one else "is ()" for one in starts)
            raise GuinoteError(
                f"{algorithm} returns {name!r} as {found} from {method}: return a tensor whose"
                f" shape {wanted}"
            )
