"""Whatever is passed to the public functions, it works or raises a GuinoteError."""

import inspect
from contextlib import suppress

import gymnasium
import numpy as np
import pytest

import guinote_agents as agents
import guinote_env as env
import guinote_train as training
from guinote_env import Batch, Game, GuinoteError, Record, Views

JUNK = [None, -1, 10**30, 1.5, "", "\0", b"x", [None], ["x"], {1: 2}, object()]
OUT = {"out": "run"}


def view():
    return Game(seed=0).view(0)


def started(environment):
    environment.reset(seed=0)
    return environment


# Each gives a function, and arguments with which it works.
CALLS = [
    lambda: (env.Rules, {}),
    lambda: (Game, {}),
    lambda: (env.Match, {}),
    lambda: (env.View, {"rules": env.Rules(), "seat": 0, "history": view().history}),
    lambda: (Views, {"views": [view()]}),
    lambda: (Batch, {"size": 2}),
    lambda: (Batch(size=2).reset, {}),
    lambda: (Batch(size=2).step, {"actions": np.zeros(2, int)}),
    lambda: (env.Snapshot.from_arrays, {"arrays": Batch(size=2).snapshot().to_arrays()}),
    lambda: (Record, {"source": Game()}),
    lambda: (env.read_records, {"path": "games"}),
    lambda: (env.write_records, {"path": "games", "records": [], "force": True}),
    lambda: (env.record_arrays, {"source": Record(Game())}),
    lambda: (env.draw, {"position": view()}),
    lambda: (env.draw_cards, {"cards": "1O"}),
    lambda: (started(env.env()).reset, {}),
    lambda: (started(gymnasium.make("Guinote-v0")).reset, {}),
    lambda: (started(gymnasium.make_vec("Guinote-v0", 2)).step, {"actions": [0, 0]}),
    lambda: (agents.load, {"spec": "random"}),
    lambda: (agents.load("random").act_batch, {"views": Views([view()]), "seeds": [0]}),
    lambda: (agents.load("policy").win_chance, {"view": view()}),
    lambda: (agents.evaluate, {"a": "random", "b": "random", "deals": 1, "workers": 1}),
    lambda: (agents.ladder, {"entrants": ["random", "random"]}),
    lambda: (agents.self_play, {"agent": "random", "hands": 1}),
    lambda: (agents.review, {"source": Game()}),
    lambda: (agents.Situation, {"trumps": "O", "hand": "1O 2O 3O 4O 5O 6O"}),
    lambda: (training.export, {"run": "missing"} | OUT),
    lambda: (training.train, {"recipe": "missing"} | OUT),
    lambda: (training.sweep, {"recipe": "missing", "grid": {}} | OUT),
    lambda: (training.exploit, {"target": "missing"} | OUT),
    lambda: (training.imitate, {"source": "missing"} | OUT),
]


@pytest.mark.parametrize("call", CALLS)
def test_junk_raises_no_other_error(call, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    function, arguments = call()
    for name in inspect.signature(function).parameters:
        for junk in JUNK:
            with suppress(GuinoteError):
                if inspect.isgenerator(result := function(**arguments | {name: junk})):
                    list(result)


def test_a_wrong_type_is_still_a_type_error():
    with pytest.raises(TypeError, match=r"like game\.view\(seat\)"):
        agents.load("policy").win_chance(Game())
