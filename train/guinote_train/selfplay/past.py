"""The actor's earlier selves, as one agent of the opponent pool."""

from collections import defaultdict

from guinote_agents.policy.file import PolicyHeader
from guinote_agents.policy.tensor_file import Arrays
from guinote_train.networks.agent import NetworkPolicy
from guinote_train.networks.interface import Network, arrays_of, load_into
from guinote_train.runs.recipe import PAST, PAST_SELVES


class PastSelves(NetworkPolicy):
    """The actor as it was at each tenth of the run. One of them plays in each update."""

    def __init__(self, header: PolicyHeader, learner: Network, stored: Arrays) -> None:
        """`stored` is what `to_arrays` gave, if the run is resumed."""
        super().__init__(header.model_copy(update={"plays": "sample"}), learner.copy(), PAST)
        self._learner = learner
        selves: dict[int, Arrays] = defaultdict(dict)
        for label, array in stored.items():
            age, name = label.split(".", 1)
            selves[int(age)][name] = array
        self._selves = [selves[age] for age in sorted(selves)]

    def prepare(self, progress: float, key: int) -> None:
        if len(self._selves) <= progress * PAST_SELVES:
            self._selves.append(arrays_of(self._learner.tensors()))
        load_into(self.actor.tensors(), self._selves[key % len(self._selves)])

    def to_arrays(self) -> Arrays:
        selves = enumerate(self._selves)
        return {f"{age}.{name}": array for age, each in selves for name, array in each.items()}
