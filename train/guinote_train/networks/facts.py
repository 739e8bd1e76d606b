"""The facts that `suit-residual-v2` derives from an observation, as a torch module."""

import torch
from torch import Tensor, nn

from guinote_agents.kernels.facts import (
    LENGTHS,
    MARGINS,
    NEEDS,
    PAIRED_LENGTHS,
    SCORING_RANKS,
    SUIT_FACTS,
    TABLE_FACTS,
    TRICK_POINTS,
)
from guinote_env import observation_fields
from guinote_env.lowlevel import (
    HIGHER_IN_SUIT,
    LAST_TRICK_POINTS,
    MAX_SEATS,
    POINTS,
    RANKS,
    SUITS,
    TO_WIN,
    cante_cards,
)

__all__ = ["Facts"]

_FIELDS = observation_fields(1)


class Facts(nn.Module):
    """From observations (batch, 1008) to 0s and 1s (batch, `Facts.size`). It has no weights.

    First come each suit's, in the order O, C, E, B, and then the table's.
    """

    size = SUITS * SUIT_FACTS + TABLE_FACTS

    higher: Tensor
    points: Tensor
    cante: Tensor
    digits: Tensor
    places: Tensor
    needs: Tensor
    margins: Tensor
    trick_points: Tensor

    def __init__(self) -> None:
        super().__init__()
        ranks = range(RANKS)
        digits = {rank: 3**power for power, rank in enumerate(reversed(SCORING_RANKS))}
        constants = {
            "higher": [[HIGHER_IN_SUIT[low] >> high & 1 for low in ranks] for high in ranks],
            "points": POINTS[:RANKS],
            "cante": [cante_cards(0) >> rank & 1 for rank in ranks],
            "digits": [digits.get(rank, 0) for rank in ranks],
            "places": range(1, MAX_SEATS),
            "needs": NEEDS,
            "margins": MARGINS,
            "trick_points": TRICK_POINTS,
        }
        for name, values in constants.items():
            self.register_buffer(name, torch.tensor(values, dtype=torch.float32), False)

    def forward(self, observation: Tensor) -> Tensor:
        seen = {name: observation[:, where].float() for name, where in _FIELDS.items()}
        for name in ("hand", "unseen", "face_up", "trick", "winning"):
            seen[name] = seen[name].unflatten(1, (SUITS, RANKS))
        for name in ("shown", "ruled_out"):
            seen[name] = seen[name].unflatten(1, (MAX_SEATS, SUITS, RANKS))[:, 1:]
        hand, out = seen["hand"], seen["unseen"] + seen["face_up"] + seen["shown"].sum(1)
        above = out @ self.higher
        others, safe = self._other_seats(seen, above == 0)
        by_card = [hand * (above == 0), hand * (above == 1), safe]
        by_suit = torch.cat([*by_card, *self._own_suits(seen, out), others], dim=2)
        return torch.cat([by_suit.flatten(1), self._score(seen, hand + out)], dim=1)

    def _own_suits(self, seen: dict[str, Tensor], out: Tensor) -> list[Tensor]:
        hand, (few, many) = seen["hand"], PAIRED_LENGTHS
        mine, others = hand.sum(2), out.sum(2)
        is_live = (_total((hand + out), self.cante) == 2) & (
            seen["sung"] + seen["my_hidden_20s"] == 0
        )
        return [
            _one_hot(mine, LENGTHS),
            _one_hot(others, LENGTHS),
            _one_hot(_total(hand, self.cante), 3) * is_live[..., None],
            _one_hot(_total(out + 2 * hand, self.digits), 3 ** len(SCORING_RANKS)),
            _one_hot(many * mine.clamp(max=few - 1) + others.clamp(max=many - 1), few * many),
        ]

    def _other_seats(self, seen: dict[str, Tensor], tops: Tensor) -> tuple[Tensor, Tensor]:
        """What each may hold, by suit; and my cards that no rival still to play could beat."""
        players, played = 2 + 2 * seen["four_players"], seen["trick"].flatten(1).sum(1, True)
        is_seated = (self.places < players)[..., None, None]
        possible = (seen["unseen"][:, None] * (1 - seen["ruled_out"]) + seen["shown"]) * is_seated
        lengths, trump = possible.sum(3), seen["trump"][:, None]
        is_free = (lengths == 0) | (seen["arrastre"][..., None] == 0)
        may_ruff = (trump == 0) & is_free & ((lengths * trump).sum(2, True) > 0)
        flags = may_ruff, _total(possible, tops[:, None]) > 0, _total(possible, self.points) > 0
        by_place = [
            _one_hot(lengths, LENGTHS) * is_seated,
            *(each[..., None].float() for each in flags),
        ]

        is_threat = ((self.places < players - played) * (self.places % 2))[..., None, None]
        threats = ((possible @ self.higher + may_ruff[..., None]) * is_threat).sum(1)
        takers = seen["hand"] * (seen["winning"] + (played == 0)[..., None])
        return torch.cat(by_place, dim=3).transpose(1, 2).flatten(2), takers * (threats == 0)

    def _score(self, seen: dict[str, Tensor], unplayed: Tensor) -> Tensor:
        in_trick = _total(seen["trick"], self.points).sum(1, True)
        in_play = _total(unplayed, self.points).sum(1, True) + in_trick + LAST_TRICK_POINTS
        facts = []
        for side in ("our", "their"):
            tens, units = (seen[f"{side}_{part}"].sum(1, True) for part in ("tens", "units"))
            need = TO_WIN - 10 * tens - units
            facts += [need - in_trick <= self.needs, in_play - need >= self.margins]
        return torch.cat([each.float() for each in (*facts, in_trick >= self.trick_points)], dim=1)


def _total(cards: Tensor, weights: Tensor) -> Tensor:
    return (cards * weights).sum(-1)


def _one_hot(values: Tensor, size: int) -> Tensor:
    """The last place stands for any larger value too."""
    places = torch.arange(size, dtype=values.dtype, device=values.device)
    return (values.clamp(max=size - 1)[..., None] == places).float()
