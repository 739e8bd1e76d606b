import json
import pickle
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
import safetensors
import safetensors.numpy

from guinote_agents import evaluate, load
from guinote_agents.kernels.inference import deduplicate
from guinote_agents.policy.file import read_policy, write_policy
from guinote_agents.policy.tensor_file import digest_of
from guinote_env import Game, GuinoteError, Rules
from tests.support import SAMPLES, positions, with_every_option


def rewrite(path, change_weights=None, **changes):
    weights = safetensors.numpy.load_file(path)
    with safetensors.safe_open(path, "numpy") as file:
        header = json.loads(file.metadata()["guinote"])
    if change_weights:
        change_weights(weights)
    header |= changes | {"tensors_sha256": digest_of(weights)}
    safetensors.numpy.save_file(weights, path, {"guinote": json.dumps(header)})


def test_the_frozen_sample_of_format_1_plays_as_it_did():
    agent = load(SAMPLES / "policy-v1.safetensors")
    view = Game(Rules(players=2), 1).view(0)
    assert agent.metadata["players"] == 2
    assert agent.probabilities(view) == pytest.approx(
        {"11O": 0.0231, "12O": 0.0001, "2C": 0.5607, "10C": 0.0006, "2E": 0.4154, "10B": 0.0003},
        abs=1e-3,
    )
    assert agent.win_chance(view) == pytest.approx(0.4994, abs=1e-3)


def test_it_plays_without_torch(policy_path):
    program = (
        "import sys; sys.modules['torch'] = None; from guinote_agents import evaluate;"
        f"print(evaluate({str(policy_path)!r}, 'random', deals=20).win_rate)"
    )
    output = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert float(output) == evaluate(policy_path, "random", deals=20).win_rate


def test_it_plays_under_any_house_rules_and_declares_exactly_at_101(policy_path):
    agent, declared = load(policy_path), Counter()
    for seed, rules in enumerate(list(with_every_option(Rules())) * 3):
        for game in positions(rules, seed):
            if game.to_move is not None:
                view = game.view(game.to_move)
                action, chances = agent.act(view), agent.probabilities(view)
                assert list(chances) == view.legal_actions
                assert (action, 1) == (
                    max(chances, key=chances.get),
                    pytest.approx(sum(chances.values())),
                )
                if "declare" in view.legal_actions:
                    assert (action == "declare") == (view.points[view.seat % 2] >= 101)
                    declared[action == "declare"] += 1
    assert declared.keys() == {False, True}


def test_house_rules_are_hidden_from_the_network(policy_path):
    agent = load(policy_path)
    assert (
        len({agent.win_chance(Game(rules, 0).view(0)) for rules in with_every_option(Rules())}) == 1
    )


def test_a_sampling_policy_follows_its_probabilities(policy_path):
    agent, view = load(f"{policy_path}:plays=sample", seed=0), Game(seed=0).view(0)
    counts = Counter(agent.act(view) for _ in range(4000))
    assert {card: counts[card] / 4000 for card in view.hand} == pytest.approx(
        agent.probabilities(view), abs=0.03
    )


@pytest.mark.parametrize("rules", [Rules(players=2), Rules(deck=48)])
def test_another_table_is_refused(policy_path, rules):
    with pytest.raises(GuinoteError, match="is for 4 players with 40 cards, but this table has"):
        evaluate(policy_path, "random", rules)


def test_a_file_cut_anywhere_is_refused(policy_path):
    content = policy_path.read_bytes()
    for length in [*range(12), *range(12, len(content), 397), len(content) - 1]:
        policy_path.write_bytes(content[:length])
        with pytest.raises(GuinoteError, match="truncated or damaged"):
            load(policy_path)


def test_a_changed_weight_is_noticed(policy_path):
    content = bytearray(policy_path.read_bytes())
    content[-20] ^= 1
    policy_path.write_bytes(content)
    with pytest.raises(GuinoteError, match="checksum"):
        load(policy_path)


class Trap:
    def __reduce__(self):
        return pytest.fail, ("the file was unpickled",)


@pytest.mark.parametrize(
    "content",
    [
        pickle.dumps(Trap()),
        b"steps = 100\n",
        safetensors.numpy.save({"weight": np.zeros(3)}),
        safetensors.numpy.save({"weight": np.zeros(3)}, {"guinote": "[1]"}),
        safetensors.numpy.save({"weight": np.zeros(3)}, {"guinote": "[" * 100_000}),
        (SAMPLES / "evaluation-v1.safetensors").read_bytes(),
    ],
    ids=["pickle", "text", "another model", "odd header", "deep header", "evaluation"],
)
def test_a_foreign_file_is_refused(policy_path, content):
    policy_path.write_bytes(content)
    with pytest.raises(GuinoteError, match=r"not a Guiñote policy file.*guinote export"):
        load(policy_path)


def test_a_checkpoint_is_no_policy_file():
    with pytest.raises(GuinoteError, match=r"not a Guiñote policy file.*guinote export"):
        read_policy(SAMPLES / "run-v1" / "checkpoint.safetensors")


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"format_version": 3}, "format version 3.*upgrade"),
        ({"observation_version": 2}, "observation_version 2.*upgrade"),
        ({"architecture": "transformer-v1"}, "architecture 'transformer-v1'.*upgrade"),
        ({"players": 3}, "bad header"),
        ({"width": None}, "bad header.*needs width and blocks"),
        ({"width": 32}, "do not fit"),
        ({"change_weights": lambda weights: weights.pop("own")}, "do not fit"),
        ({"change_weights": lambda weights: weights["own"].fill(np.nan)}, "not finite"),
    ],
)
def test_a_header_or_weights_that_cannot_be_used_are_refused(policy_path, changes, words):
    rewrite(policy_path, **changes)
    with pytest.raises(GuinoteError, match=words):
        load(policy_path)


@pytest.mark.parametrize("size", [0, 1, 500])
def test_equal_inputs_are_computed_once(size):
    rows = np.random.default_rng(0).integers(-2, 3, (size, 3))
    compacted = rows.copy()
    distinct, places = deduplicate(compacted)
    assert distinct == len(set(map(tuple, rows)))
    assert (compacted[:distinct][places] == rows).all()


def test_the_frozen_sample_of_the_second_network_plays_as_it_did():
    agent = load(SAMPLES / "policy-v2.safetensors")
    view = Game(Rules(players=2), 1).view(0)
    assert agent.probabilities(view) == pytest.approx(
        {"11O": 0.1513, "12O": 0.0009, "2C": 0.3443, "10C": 0.0008, "2E": 0.5017, "10B": 0.001},
        abs=1e-3,
    )
    assert agent.win_chance(view) == pytest.approx(0.5597, abs=1e-3)
    assert agent.belief(view)["1O"] == pytest.approx({1: 0.2497}, abs=1e-3)


@pytest.mark.parametrize("options", ["", ":plays=sample", ":temperature=2"])
def test_weights_that_overflow_win_no_share_of_hands(policy_path, options):
    header, weights = read_policy(policy_path)
    write_policy(policy_path, header, {name: 1e20 * each for name, each in weights.items()})
    with pytest.raises(GuinoteError, match="a logit that is not finite"):
        evaluate(f"{policy_path}{options}", "random", deals=2)
