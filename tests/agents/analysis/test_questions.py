import pytest

from guinote_agents import infer, load, self_play, what_if
from guinote_env import GuinoteError, IllegalAction, Record, Rules, draw
from tests.support import replay


@pytest.fixture(scope="module", params=[2, 4])
def record(request):
    return next(iter(self_play("policy", Rules(players=request.param), 1, seed=3)))


def test_a_record_gives_the_game_at_each_turn(record):
    for each in record.decisions():
        seat = each.view.seat
        assert record.at(each.turn).view(seat) == each.view
    for each in record.one_seat(1).decisions():
        assert record.one_seat(1).at(each.turn) == each.view
    turns = len(record.hands[0].actions)
    assert Record(record.at(turns), record.players) == record
    with pytest.raises(GuinoteError, match=f"turn must be .* 0 to {turns}"):
        record.at(turns + 1)


def test_a_belief_fills_each_hand_and_draws_every_unseen_card(record):
    game = record.at(13)
    belief = infer(game.view(0), worlds=300)
    others = range(1, game.rules.players)
    for seat in others:
        unseen = set(game.view(seat).hand) & set(belief.holders)
        assert sum(each[seat] for each in belief.holders.values()) == pytest.approx(len(unseen))
    assert not set(belief.holders) & {*game.view(0).hand, *game.actions}
    assert belief.draw().svg.count("%</text>") == len(belief.holders) * len(others)
    assert infer(game.view(0).sample_world(1).view(0), worlds=300) == belief


def test_a_belief_learns_that_an_opponent_keeps_his_trumps():
    (record,) = self_play("policy", Rules(players=2), 1, seed=3)
    view = record.at(16).view(0)
    holders = infer(view, worlds=1000).holders
    trumps = [each[1] for card, each in holders.items() if card.endswith(view.trump)]
    assert sum(trumps) / len(trumps) > 1.1 * sum(each[1] for each in holders.values()) / len(
        holders
    )


def test_a_variation_departs_at_its_turn_and_goes_on_like_the_policy(record):
    decision = next(
        each for each in record.decisions() if each.turn >= 8 and len(each.view.legal_actions) > 2
    )
    turn, actions = decision.turn, record.hands[0].actions
    assert what_if(record, turn, decision.action).game.actions == actions
    other = next(each for each in decision.view.legal_actions if each != decision.action)
    variation = what_if(record, turn, other)
    assert variation.game.actions[: turn + 1] == [*actions[:turn], other]
    assert replay(variation.game, record.hands[0].deals).winner == variation.game.winner is not None
    assert "Instead: " in variation.draw().svg
    with pytest.raises(IllegalAction):
        what_if(record, 0, "pass")
    with pytest.raises(GuinoteError, match=r"record\.resume"):
        what_if(record.one_seat(0), turn, other)


def test_a_share_for_a_card_that_is_not_held_is_refused(record):
    game = record.at(1)
    card = game.view(1 - game.to_move % 2).hand[0]
    for position in (game, game.view(game.to_move)):
        draw(position, load("policy").probabilities(game.view(game.to_move)))
        with pytest.raises(GuinoteError, match=f"does not hold {card}"):
            draw(position, {card: 0.5})
