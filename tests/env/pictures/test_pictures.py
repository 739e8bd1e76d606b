import re
import sys
from xml.etree import ElementTree

import gymnasium
import pytest

import guinote_env
from guinote_env import ACTION_NAMES, Game, GuinoteError, Match, Rules, draw, draw_cards
from tests.support import SMALL, TABLES, positions, table_id

CARDS = ACTION_NAMES[:48]


def cards_in(svg):
    return set(re.findall(r'href="#g-(\d+[OCEB])"', svg))


def test_every_card_has_its_own_picture_that_refers_to_nothing_outside():
    pictures = [draw_cards([card], 40) for card in (*CARDS, "back")]
    assert len({each.to_array().tobytes() for each in pictures}) == 49
    for picture in pictures:
        defined = {part.get("id") for part in ElementTree.fromstring(picture.svg).iter()}
        assert {
            link.removeprefix("#") for link in re.findall('href="(.*?)"', picture.svg)
        } <= defined


@pytest.mark.parametrize(("card", "breaks"), [("2O", 0), ("2C", 1), ("2E", 2), ("2B", 3)])
def test_the_breaks_in_the_frame_tell_the_suit(card, breaks):
    is_ink = draw_cards([card], 200).to_array().max(axis=2) < 100
    top = is_ink[:25].sum(axis=1).argmax()
    assert (is_ink[top, 1:] & ~is_ink[top, :-1]).sum() == breaks + 1


@pytest.mark.parametrize("rules", [*TABLES, SMALL], ids=table_id)
def test_a_view_draws_only_what_its_seat_knows(rules):
    for game in positions(rules, 5):
        view = game.view(1)
        svg = view._repr_svg_()
        assert svg == view.sample_world(1).view(1)._repr_svg_()
        assert cards_in(svg) >= {*view.hand, *view.trick}
        held = [card for seat in range(rules.players) for card in game.view(seat).hand]
        assert cards_in(game._repr_svg_()) == {*held, *game.trick, game.face_up} - {None}
        stock = 3 * (game.face_up is not None)
        hidden = len(set(held) - cards_in(svg))
        assert svg.count('<use href="#g-back"') == hidden + stock


def test_pictures_are_saved_and_refuse_nonsense(tmp_path):
    view = Game(seed=1).view(0)
    picture = draw(view, {view.hand[0]: 0.5, "pass": 0.25}, view.hand[0])
    for name in ("a.svg", "a.PNG"):
        picture.save(tmp_path / name)
    assert (tmp_path / "a.PNG").read_bytes().startswith(b"\x89PNG")
    assert "pass 25%" in (tmp_path / "a.svg").read_text()
    ElementTree.fromstring(Match(seed=1)._repr_svg_())
    for attempt in (
        lambda: picture.save(tmp_path / "cpu.safetensors"),
        lambda: draw(view, {"1O": 2}),
        lambda: draw(view, {"<script>": 1}),
        lambda: draw_cards(["pass"]),
    ):
        with pytest.raises(GuinoteError):
            attempt()


def test_the_environments_render_pictures():
    single = gymnasium.make("Guinote-v0", render_mode="rgb_array")
    for env in (guinote_env.env(Rules(players=2), render_mode="rgb_array"), single):
        frames = []
        for seed in (0, 1):
            env.reset(seed=seed)
            frames.append(env.render())
        assert (frames[0].shape, frames[0].dtype) == ((480, 720, 3), "uint8")
        assert (frames[0] != frames[1]).any()


def test_pixels_need_the_extra_and_svg_does_not(monkeypatch):
    monkeypatch.setitem(sys.modules, "PIL", None)
    assert draw_cards("1O").svg.startswith("<svg")
    with pytest.raises(GuinoteError, match="install the `pictures` extra"):
        draw_cards("1O").to_array()
