"""The strongest player: a policy with search on top."""

from guinote_agents.files import typed_path
from guinote_agents.policy import PolicyAgent
from guinote_agents.search.baselines import SearchAgent
from guinote_agents.search.kernels.expert_v1 import Plan, expert_actions
from guinote_agents.search.kernels.solver import new_solver
from guinote_agents.search.vuelta import vuelta_chances
from guinote_agents.shipped import Policy, ShippedPolicy
from guinote_env import Views
from guinote_env.engine.state import Ints, States

_WORLDS = 480
# By players. Solving earlier than this would play four hands as if they were all face up.
_EXACT_CARDS = {2: 12, 4: 8}


class ExpertAgent(SearchAgent):
    """Departs from its policy where rollouts in likely worlds show a clear gain."""

    name = "expert-v1"

    def __init__(
        self, seed: int | None = None, policy: str | None = None, worlds: int = _WORLDS
    ) -> None:
        super().__init__(seed)
        self._policy: Policy = ShippedPolicy()
        if policy is not None:
            self._policy = PolicyAgent.from_file(typed_path(str(policy)))
            self._note_option("policy", policy)
        self._set_budget("worlds", worlds, _WORLDS)

    def files(self) -> dict[str, str]:
        return self._policy.files()

    def _check(self, views: Views) -> None:
        self._policy._check(views)

    def _search(self, players: int, deck: int, views: States, seeds: Ints) -> Ints:
        solver = new_solver(vuelta_chances(players, deck))
        network = self._policy.for_players(players)._network
        return expert_actions(network, solver, views, seeds, self._plan(players))

    def _plan(self, players: int) -> Plan:
        return Plan(
            worlds=self._budget,
            candidates=3 * self._budget,
            weighing_effort=16 * self._budget,
            rollout_effort=40 * self._budget,
            exact_cards=_EXACT_CARDS[players],
            least_chance=0.001,
            caution=1.0,
        )
