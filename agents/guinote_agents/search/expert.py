"""The strongest player: a policy with search on top."""

from guinote_agents.options import as_value
from guinote_agents.policy.shipped import AnyPolicy, ShippedPolicy
from guinote_agents.search.baselines import SearchAgent
from guinote_agents.search.kernels.solver import new_solver
from guinote_agents.search.trial import Trial
from guinote_agents.search.vuelta import vuelta_chances
from guinote_env import Views
from guinote_env.lowlevel import Ints, States, bit_indices, sound_actions, views_from

WORLDS = 320
# Whichever policy plays, hints, reviews and `infer` draw their worlds from this one's belief.
BELIEVER = ShippedPolicy(0)
_ROLLOUT_EFFORT = 40  # views given to the policy, for each world of the budget
_ROUND = 24  # worlds between two looks at the results
# By players. Earlier in a first deal, the rollouts' noise costs more than they find.
_LARGEST_STOCK = {2: 8, 4: 4}
_ELIMINATION_MARGIN = 2.0  # standard errors behind the policy's choice that drop an action
_SWITCH_MARGIN = 1.0  # standard errors by which an action must beat that choice


class ExpertAgent(SearchAgent):
    """Departs from its policy where rollouts in likely worlds show a clear gain."""

    name = "expert-v2"

    def __init__(
        self,
        seed: int | None = None,
        policy: AnyPolicy | None = None,
        worlds: int = WORLDS,
        policy_name: str | None = None,
    ) -> None:
        """`policy_name` is for its own name, if that is not to hold the policy's."""
        super().__init__(seed)
        self._policy = ShippedPolicy() if policy is None else policy
        if policy is not None:
            self._note_option("policy", as_value(policy_name or policy.name))
        self._set_budget("worlds", worlds, WORLDS)

    def files(self) -> dict[str, str]:
        return self._policy.files() | BELIEVER.files()

    def users_objects(self) -> tuple[object, ...]:
        return self._policy.users_objects()

    def check_views(self, views: Views) -> None:
        self._policy.check_views(views)

    def _search(self, players: int, deck: int, views: States, seeds: Ints) -> Ints:
        policy, believer = self._policy.for_players(players), BELIEVER.for_players(players)
        solver = new_solver(vuelta_chances(players, deck))
        priors = policy.batch_probabilities(views_from(views))
        chosen = priors.argmax(axis=1)
        for row, prior in enumerate(priors):
            actions = bit_indices(sound_actions(views[row]))
            is_near_the_end = views[row]["vuelta"] or views[row]["stock"] <= _LARGEST_STOCK[players]
            if len(actions) > 1 and is_near_the_end:
                trial = Trial(
                    policy, believer, solver, views[row : row + 1], seeds[row], self._budget
                )
                chosen[row] = _best_by_elimination(
                    trial, sorted(actions, key=lambda action: -prior[action])
                )
        return chosen


def _best_by_elimination(trial: Trial, actions: list[int]) -> int:
    """The policy's own choice comes first."""
    usual, most_effort = actions[0], _ROLLOUT_EFFORT * trial.size
    while trial.played < trial.size and trial.effort < most_effort and len(actions) > 1:
        trial.play(actions, _ROUND)
        if trial.played > _ROUND:
            gains = {action: trial.gain(action, usual) for action in actions}
            actions = [
                each
                for each, gain in gains.items()
                if gain.mean >= -_ELIMINATION_MARGIN * gain.error
            ]
    return trial.clear_best(actions, usual, _SWITCH_MARGIN)
