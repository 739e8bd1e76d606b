import pickle
import random
from collections import Counter

import pytest

import guinote_env
from guinote_env import Event, Game, GuinoteError, IllegalAction, Rules, View, Views
from tests.support import SMALL, TABLES, find, positions, replay, same, table_id, with_every_option


def all_that_is_given(game, seat):
    view = game.view(seat)
    given = [view.history, view.observation(), view.action_mask(), str(view), pickle.dumps(view)]
    if game.to_move is not None:
        env = guinote_env.env(game.rules, history=True)
        env.reset(options={"game": game})
        given += [env.observe(f"player_{seat}"), env.infos, env.agent_selection]
    return given


def with_two_cards_swapped(game, rng):
    deals = game.deals
    deal = rng.choice(deals)
    first, second = rng.sample(range(len(deal)), 2)
    deal[first], deal[second] = deal[second], deal[first]
    try:
        return replay(game, deals)
    except IllegalAction:
        return None


@pytest.mark.parametrize("table", TABLES, ids=table_id)
def test_views_are_equal_exactly_when_the_same_things_were_seen(table, scale):
    rng, verdicts = random.Random(0), Counter()
    for seed, rules in enumerate([table] * 2 * scale + list(with_every_option(table))[::7]):
        for game in positions(rules, seed):
            if (other := with_two_cards_swapped(game, rng)) is None:
                continue
            seat = rng.randrange(rules.players)
            view, other_view = game.view(seat), other.view(seat)
            assert (view == other_view) == (view.history == other_view.history)
            verdicts[view == other_view] += 1
            if view == other_view:
                assert hash(view) == hash(other_view)
                assert same(all_that_is_given(game, seat), all_that_is_given(other, seat))
    assert min(verdicts[True], verdicts[False]) > 10


@pytest.mark.parametrize("table", [*TABLES, SMALL], ids=table_id)
def test_a_sampled_world_replays_to_the_same_view(table, scale):
    rng = random.Random(1)
    for seed, rules in enumerate(list(with_every_option(table)) * scale):
        for game in positions(rules, seed):
            view = game.view(rng.randrange(rules.players))
            world = view.sample_world(rng.getrandbits(32))
            assert replay(world).view(view.seat) == world.view(view.seat) == view
            assert same(view.observation(), world.view(view.seat).observation())


def test_the_suit_of_a_hidden_20_reaches_no_other_seat():
    game = find(Rules(), lambda game: "ask" in game.legal_actions())
    singer = (game.to_move + 2) % 4
    suits = set()
    for seat in {0, 1, 2, 3} - {singer}:
        for seed in range(30):
            world = game.view(seat).sample_world(seed)
            suits.add(world.actions[-1])
            assert same(all_that_is_given(world, seat), all_that_is_given(game, seat))
    assert len(suits) > 1


def test_worlds_vary_and_repeat_and_owe_nothing_to_the_real_cards():
    game = Game(seed=1)
    view = game.view(0)
    worlds = [view.sample_world(seed) for seed in range(20)]
    for deal in (0, 1):
        assert len({tuple(each.deals[deal]) for each in (game, *worlds)}) == 21
    assert worlds[5].view(0).sample_world(3).deals == worlds[3].deals


def test_worlds_are_uniform_among_those_that_the_arrastre_allows():
    def is_late(game):
        return game.stock == 0 and not game.trick and len(game.view(0).hand) == 2

    for skip in range(3):
        game = find(Rules(deck=(36, 40, 48)[skip]), is_late)
        worlds = (game.view(0).sample_world(seed) for seed in range(4000))
        counts = Counter(tuple(world.view(seat).hand for seat in range(4)) for world in worlds)
        assert tuple(game.view(seat).hand for seat in range(4)) in counts
        expected = 4000 / len(counts)
        assert all(abs(count - expected) < 4.5 * expected**0.5 for count in counts.values())


@pytest.mark.parametrize("table", [*TABLES, SMALL], ids=table_id)
def test_a_seats_events_alone_rebuild_its_view(table, scale):
    rng = random.Random(2)
    for seed, rules in enumerate(list(with_every_option(table)) * scale):
        for game in positions(rules, seed):
            if rng.random() < 0.1 or game.actions[-1:] in (["ask"], ["exchange"], ["declare"]):
                view = game.view(rng.randrange(rules.players))
                assert View(rules, view.seat, view.history) == view


def test_a_tampered_history_is_refused_or_describes_a_real_position(scale):
    rng, refused = random.Random(3), 0
    for seed in range(150 * scale):
        rules = rng.choice(list(with_every_option(rng.choice(TABLES))))
        view = rng.choice([game.view(1) for game in positions(rules, seed)])
        events = list(view.history)
        index, other = rng.randrange(len(events)), rng.choice(events)
        events[index : index + rng.randrange(2)] = rng.choice(
            [[], [other], [events[index]._replace(card=other.card)], [Event("sing", other.seat)]]
        )
        try:
            rebuilt = View(rules, 1, events)
        except GuinoteError:
            refused += 1
        else:
            replayed = replay(rebuilt.sample_world(0)).view(1).history
            rest = iter(replayed)
            assert all(event in rest for event in events)  # in order, with any passes put back
            assert [each for each in replayed if each.kind != "pass"] == [
                each for each in events if each.kind != "pass"
            ]
    assert refused > 50


def test_a_view_is_immutable_and_outlives_the_turn():
    game = Game(seed=2)
    view, legal = game.view(0), game.legal_actions()
    view.legal_actions.clear()
    view.observation()[:] = 0
    game.apply(legal[0])
    assert view == Game(seed=2).view(0) == pickle.loads(pickle.dumps(view))
    assert (view.legal_actions, game.view(0).legal_actions) == (legal, [])
    with pytest.raises(AttributeError):
        view.hand = ()


def test_many_views_give_the_same_arrays():
    views = [game.view(1) for game in positions(Rules(), 0)]
    assert list(Views(views)) == views
    assert same(list(Views(views).observations()), [view.observation() for view in views])
    assert same(list(Views(views).action_masks()), [view.action_mask() for view in views])
