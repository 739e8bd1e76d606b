"""A user's agent with `probabilities`, wherever a policy is taken."""

import pytest

from guinote_agents import appraise, evaluate, infer, load, review, self_play, what_if
from guinote_env import Game, GuinoteError, Rules
from tests.agents import mine
from tests.support import find

TWO = Rules(players=2)
LEANING = "tests.agents.mine:Leaning"


class Echo:
    """The shipped policy behind the plain interface."""

    def probabilities(self, view):
        return load("policy").probabilities(view)


def late_view():
    game = find(TWO, lambda game: game.stock == 4 and len(game.legal_actions()) > 3)
    return game.view(game.to_move)


def test_search_with_such_an_agent_is_search_with_the_same_policy():
    view = late_view()
    theirs, ours = (appraise(view, policy=each, worlds=4) for each in (Echo(), "policy"))
    assert (theirs.best, theirs.chances) == (ours.best, pytest.approx(ours.chances))
    theirs, ours = (infer(view, policy=each, worlds=20).holders for each in (Echo(), "policy"))
    assert all(theirs[card] == pytest.approx(ours[card], abs=1e-4) for card in ours)


def test_the_expert_takes_a_spec_or_an_object():
    expert = load(f'expert:policy="{LEANING}:odds=3,label=a",worlds=2')
    assert load(expert.name).name == expert.name
    given = load("expert:worlds=2", policy=mine.Leaning(3))
    first, second = (evaluate(each, "random", TWO, 2).per_deal() for each in (expert, given))
    assert first == second != evaluate("expert:worlds=2", "random", TWO, 2).per_deal()
    assert load("expert:policy=policy:level=2").name == "expert-v2:policy=policy-v2:level=2"


def test_a_review_judges_by_it():
    (record,) = self_play("heuristic", TWO, 1)
    reviewed = review(record, 0, policy=f"{LEANING}:odds=3", worlds=2)
    first = reviewed.hands[0].verdicts[0]
    priors = {name: each.probability for name, each in first.appraisal.options.items()}
    assert priors == pytest.approx(mine.Leaning(3).probabilities(first.view), rel=1e-5)
    assert reviewed.policy == f"{LEANING}:odds=3"
    what_if(record, first.turn, first.action, policy=mine.Leaning())


def test_notes_on_one_view_never_reach_the_next_question():
    class Spy(mine.Leaning):
        has_looked = False

        def probabilities(self, view):
            is_new, self.has_looked = not self.has_looked, True
            return {view.legal_actions[0 if is_new else 1]: 1}

    expert, view = load("expert", policy=Spy()), Game(TWO, 0).view(0)
    assert [expert.act(view), expert.act(view)] == [view.legal_actions[0]] * 2


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda legal: [1.0], "return a dict"),
        (lambda legal: {"pass": 1.0}, "from the legal actions"),
        (lambda legal: dict.fromkeys(legal, 0.0), "not all 0"),
        (lambda legal: dict.fromkeys(legal, float("nan")), "numbers from 0 to 1"),
        (lambda legal: dict.fromkeys(legal, -1), "numbers from 0 to 1"),
        (lambda legal: 1 / 0, r"Faulty failed in probabilities \(ZeroDivisionError"),
    ],
)
def test_bad_probabilities_are_explained(answer, words):
    class Faulty:
        def probabilities(self, view):
            return answer(view.legal_actions)

    with pytest.raises(GuinoteError, match=f"^turn 0, seat 0: .*{words}"):
        appraise(Game(TWO, 0).view(0), policy=Faulty())


@pytest.mark.parametrize(
    ("spec", "policy", "words"),
    [
        ("expert:policy=heuristic", None, "'heuristic' is no policy.*probabilities"),
        ("expert:polcy=policy", None, "did you mean 'policy'"),
        ("expert", mine.First(), "is no policy"),
        ("expert", mine.Leaning, "pass an instance"),
        ("expert:policy=policy", "policy", "given twice"),
        ("pimc", "policy", "only `expert` takes a policy"),
    ],
)
def test_what_is_no_policy_is_explained(spec, policy, words):
    with pytest.raises(GuinoteError, match=words):
        load(spec, policy=policy)
