"""The one file of test vectors that every way in must pass."""

import json

from tests.support import SAMPLES

_LINES = list(map(json.loads, (SAMPLES / "positions.vectors.jsonl").read_text().splitlines()[1:]))
VECTORS = [each for each in _LINES if "action" in each]
IMPOSSIBLE = [each for each in _LINES if "refused" in each]


def vectors_for(players):
    return [each for each in VECTORS if each["position"]["players"] == players]
