import numpy as np
import pytest
import torch

from guinote_agents import load
from guinote_agents.kernels.facts import SUIT_FACTS, TABLE_FACTS
from guinote_agents.policy.architecture import ROW_SUITS
from guinote_env import Batch, Game, GuinoteError, Rules
from guinote_train import train
from guinote_train.kernels.packing import pack_rows
from guinote_train.networks.facts import Facts
from guinote_train.networks.suit import TRUMP
from tests.support import SAMPLES, SMALL, TABLES, TINY, game_with, play, table_id, with_every_option


def facts_of(view):
    """The places of the ones, for each suit and for the table."""
    facts = Facts()(torch.tensor(view.observation()[None]))[0].numpy()
    parts = np.split(facts, SUIT_FACTS * np.arange(1, 5))
    return dict(zip([*"OCEB", "table"], (set(np.flatnonzero(p)) for p in parts), strict=True))


@pytest.mark.parametrize("table", [*TABLES, SMALL], ids=table_id)
def test_the_kernel_and_the_module_agree(table):
    batch = Batch(list(with_every_option(table)), 32, seed=0)
    agent, seen = load("heuristic"), []
    for turn in range(100):
        views = batch.views()
        actions = agent.act_batch(views, np.arange(32)) if turn % 3 else batch.random_actions()
        seen.append(batch.step(actions).observation)
    observations = np.concatenate(seen)
    words, trumps = pack_rows(observations, TRUMP.start, np.zeros((4, 0), np.uint16))
    bits = np.unpackbits(words.view(np.uint8), axis=1, bitorder="little")
    facts = Facts()(torch.tensor(observations)).numpy()
    by_suit = facts[:, :-TABLE_FACTS].reshape(-1, 4, SUIT_FACTS)
    by_row = np.take_along_axis(by_suit, ROW_SUITS[trumps][..., None], axis=1)
    assert (bits[:, : 4 * SUIT_FACTS].reshape(-1, SUIT_FACTS, 4) == by_row.swapaxes(1, 2)).all()
    assert (bits[:, 4 * SUIT_FACTS :][:, :TABLE_FACTS] == facts[:, -TABLE_FACTS:]).all()


def test_the_facts_of_a_position_worked_out_by_hand():
    game = game_with(["3C 2E 4E 5E 6E 7E", "1C 12C 10C 3O 2B 4B"], "5O")
    facts = facts_of(play(game, "3C").view(1))
    assert facts["C"] == {
        *(0, 11, 9),  # with the tres played, the as, rey and sota are masters
        24 + 0,  # only the as takes the trick, and nobody plays after me
        36 + 3,  # I hold three
        41 + 4,  # six are out
        46 + 2,  # the cante is all mine
        49 + int("20212", 3),  # as, tres, sota, caballo, rey
        292 + 9 * 3 + 6,
        *(328 + 4, 333, 334, 335),  # he may hold many, ruff, hold the top card out, and points
    }
    assert {each for each in facts["O"] if each < 36} == {12 + 2, 24 + 2}  # the as is above it
    # Both need 101, and 130 are in play. The trick holds 10.
    assert facts["table"] == {11, 12, 13, 27, 28, 29, 32, 33, 34, 35}


def test_a_policy_of_version_1_starts_version_2_and_plays_as_before(tmp_path):
    old = load(SAMPLES / "policy-v1.safetensors")
    settings = {"start": old.name}
    settings |= {f"network.{name}": old.metadata[name] for name in ("width", "blocks")}
    train("quick-2p", tmp_path / "run", settings=TINY | settings)
    new, view = load(f"{tmp_path / 'run'}@0"), Game(Rules(players=2), 1).view(0)
    assert new.probabilities(view) == pytest.approx(old.probabilities(view), abs=1e-6)
    with pytest.raises(GuinoteError, match="puts out no belief"):
        old.belief(view)
