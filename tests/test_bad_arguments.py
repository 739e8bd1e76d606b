"""Whatever is passed to the public functions, it works or raises a GuinoteError."""

import inspect
import tempfile
from contextlib import suppress

import gymnasium
import pytest

import guinote_agents as agents
import guinote_env as env
import guinote_train as training
from guinote_env import Batch, Game, GuinoteError, Record, Views
from tests.support import SAMPLES, TINY, first_legal

JUNK = [None, -1, 10**30, 1.5, "", "\0", b"x", [None], ["x"], {1: 2}, object()]
RUN = {"out": "run", "settings": TINY}
FEW = {"deals": 1, "workers": 1}


def view():
    return Game(seed=0).view(0)


def started(environment):
    environment.reset(seed=0)
    return environment


def batch_step():
    batch = Batch(size=2, seed=0)
    return batch.step, {"actions": batch.random_actions()}


def vector_step():
    environments = gymnasium.make_vec("Guinote-v0", 2)
    observation, _ = environments.reset(seed=0)
    return environments.step, {"actions": first_legal(observation["action_mask"])}


# Each gives a function, and arguments with which it works.
CALLS = [
    lambda: (env.Rules, {}),
    lambda: (Game, {}),
    lambda: (env.Match, {}),
    lambda: (env.View, {"rules": env.Rules(), "seat": 0, "history": view().history}),
    lambda: (Views, {"views": [view()]}),
    lambda: (Batch, {"size": 2}),
    lambda: (Batch(size=2).reset, {}),
    batch_step,
    lambda: (env.Snapshot.from_arrays, {"arrays": Batch(size=2).snapshot().to_arrays()}),
    lambda: (Record, {"source": Game()}),
    lambda: (env.read_records, {"path": SAMPLES / "records-v1.jsonl"}),
    lambda: (env.write_records, {"path": "games", "records": [], "force": True}),
    lambda: (env.record_arrays, {"source": Record(Game())}),
    lambda: (env.draw, {"position": view()}),
    lambda: (env.draw_cards, {"cards": "1O"}),
    lambda: (started(env.env()).reset, {}),
    lambda: (started(gymnasium.make("Guinote-v0")).reset, {}),
    vector_step,
    lambda: (agents.load, {"spec": "random"}),
    lambda: (agents.load("random").act_batch, {"views": Views([view()]), "seeds": [0]}),
    lambda: (agents.load("policy").win_chance, {"view": view()}),
    lambda: (agents.evaluate, {"a": "random", "b": "random"} | FEW),
    lambda: (agents.ladder, {"entrants": ["random", "heuristic"], "timed_moves": 1} | FEW),
    lambda: (agents.self_play, {"agent": "random", "hands": 1}),
    lambda: (agents.review, {"source": Game()}),
    lambda: (agents.Situation, {"trumps": "O", "hand": "1O 2O 3O 4O 5O 6O"}),
    lambda: (training.export, {"run": "policy", "out": "policy.safetensors"}),
    lambda: (training.train, {"recipe": "quick-2p"} | RUN),
    lambda: (training.sweep, {"recipe": "quick-2p", "grid": {"ppo.lr": [0.1]}, "seeds": 1} | RUN),
    lambda: (training.exploit, {"target": "random"} | RUN),
    lambda: (training.imitate, {"source": "random"} | RUN),
]


class Accepted(Exception):
    """The arguments have passed every check, and the long work would now begin."""


def accept(*_):
    raise Accepted


@pytest.mark.parametrize("call", CALLS)
def test_junk_raises_no_other_error(call, tmp_path, monkeypatch):
    if call()[0].__module__.startswith("guinote_train"):
        monkeypatch.setattr("guinote_train.trainer.Trainer.run", accept)
        monkeypatch.setattr("guinote_train.experiments.sweeping.process_pool", accept)

    def attempt(**changes):
        # What one call leaves in an object or a folder would make the next one fail early.
        monkeypatch.chdir(tempfile.mkdtemp(dir=tmp_path))
        function, arguments = call()
        with suppress(Accepted):
            if inspect.isgenerator(result := function(**arguments | changes)):
                list(result)

    attempt()
    for name in inspect.signature(call()[0]).parameters:
        for junk in JUNK:
            with suppress(GuinoteError):
                attempt(**{name: junk})


def test_a_wrong_type_is_still_a_type_error():
    with pytest.raises(TypeError, match=r"like game\.view\(seat\)"):
        agents.load("policy").win_chance(Game())
