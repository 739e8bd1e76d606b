import os
import random
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from guinote_agents import evaluate, ladder, load
from guinote_agents.arena.saved_results import FORMAT_VERSION
from guinote_agents.fingerprints.texts import are_unchanged, file_fingerprint, fingerprint
from guinote_agents.policy.tensor_file import digest_of, file_digest, read_tensors, write_tensors
from guinote_env import GuinoteError
from tests.agents import mine
from tests.agents.networks import write_run

FILES = {
    "edited_bot.py": """
import dataclasses, functools, json, logging, random, threading
import edited_helpers
from guinote_agents import load

LIMIT = 3
SUITS = {"oros", "copas", "espadas", "bastos"}

@dataclasses.dataclass
class Taste:
    greed: float = 0.5

@functools.lru_cache
def cached(number):
    return number + 10

class Base:
    @property
    def offset(self):
        return 20

class Bot(Base):
    def __init__(self, depth=1, weights="weights.bin", diary="moves.log"):
        self.weights, self.diary, self.taste = weights, diary, Taste()
        self.table = json.load(open("ta" + str("ble.json")))
        self.rng, self.inner, self.log = random.Random(), load("random"), logging.getLogger("bot")

    def act(self, view):
        from edited_late import late
        known = [name for name in view.hand if name in {"1O", "3O", "1C"}] and SUITS
        place = edited_helpers.place() + late() + LIMIT + cached(1) + self.offset
        return view.legal_actions[place % len(view.legal_actions)]

def unrelated():
    return 30
""",
    "edited_helpers.py": "def place():\n    return 40\n",
    "edited_late.py": "def late():\n    return 50\n",
    "weights.bin": "60",
    "table.json": "[70]",
    "moves.log": "80",
}
SPEC = "edited_bot:Bot"


@pytest.fixture
def edit(tmp_path, monkeypatch):
    """Change one of a user's files, as between two commands."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def edit(old="", new=""):
        assert not old or sum(text.count(old) for text in FILES.values()) == 1
        for name, text in FILES.items():
            Path(name).write_text(text.replace(old, new))
            sys.modules.pop(Path(name).stem if name.endswith(".py") else "", None)

    edit()
    yield edit
    edit()


@pytest.mark.parametrize(
    ("old", "new", "counts"),
    [
        ("place % len", "-place % len", True),
        ("LIMIT = 3", "LIMIT = 4", True),
        ("= 0.5", "= 0.25", True),
        *((number, "1", True) for number in ("10", "20", "40", "50", "60", "70")),
        ('load("random")', 'load("heuristic")', True),
        ("30", "1", False),
        ("80", "1", False),
        ("class Base:", "# a remark\n\nclass Base:", False),
    ],
)
def test_a_fingerprint_follows_what_decides_the_play(edit, old, new, counts):
    before = fingerprint(SPEC)
    edit(old, new)
    assert (fingerprint(SPEC) != before) == counts


def test_arguments_count_and_a_file_counts_wherever_it_lies(edit):
    shutil.copy("weights.bin", "moved.bin")
    texts = [fingerprint(f"{SPEC}:{each}") for each in ("depth=1", "depth=2")]
    assert texts[0] != texts[1]
    assert fingerprint(f"{SPEC}:weights=weights.bin") == fingerprint(f"{SPEC}:weights=moved.bin")
    assert fingerprint(f"random+{SPEC}:depth=2") == f"random-v1+{texts[1]}"
    assert are_unchanged([SPEC], texts[:1])
    for stored in (texts[1:], ["edited_bot:Other"], [SPEC, SPEC]):
        assert not are_unchanged(stored, texts[:1])
    assert file_fingerprint(Path("weights.bin")) == file_fingerprint(Path("moved.bin"))
    assert file_fingerprint(Path("weights.bin")) != file_fingerprint(Path("table.json"))


def test_it_is_the_same_in_another_process_and_after_play(edit):
    script = (
        "from guinote_agents.fingerprints.texts import fingerprint\n"
        f"print(fingerprint({SPEC!r}))\n"
        "class Own:\n    def act(self, view): return 0\n"
        "before, Own.act = fingerprint(Own()), lambda self, view: 1\n"
        "assert fingerprint(Own()) != before"
    )
    environment = os.environ | {"PYTHONHASHSEED": "1"}
    theirs = subprocess.check_output([sys.executable, "-c", script], text=True, env=environment)
    evaluate(SPEC, "random", deals=2, workers=1)
    assert fingerprint(SPEC) == theirs.strip()


def test_an_objects_arrays_count_unless_it_states_its_fingerprint():
    agent = mine.First()
    agent.weights, agent.itself = np.zeros(3), {agent}
    before = fingerprint(agent)
    agent.weights[1] = 1
    assert fingerprint(agent) != before
    agent.fingerprint = "first version"
    stated, agent.started = fingerprint(agent), random.random()
    assert fingerprint(agent) == stated
    agent.fingerprint = "second version"
    assert fingerprint(agent) != stated


def test_the_agent_inside_an_expert_counts():
    experts = [load("expert", policy=mine.Leaning(odds)) for odds in (2, 2, 3)]
    first, same, other = map(fingerprint, experts)
    assert first == same != other


def test_built_in_agents_and_policies_keep_the_texts_that_runs_have_stored(policy_path):
    weights, content = digest_of(load(policy_path).weights)[:16], file_digest(policy_path)[:16]
    texts = {
        "heuristic": "heuristic-v1",
        "policy-v2:level=2": "policy-v2:level=2",
        f"{policy_path}:temperature=3": f"weights {weights}, playing sample:temperature=3.0",
        f"expert-v2:policy={policy_path},worlds=9": f"expert-v2:policy={content},worlds=9",
    }
    assert {spec: fingerprint(spec) for spec in texts} == texts


@pytest.mark.parametrize("is_ladder", [False, True])
def test_saved_results_are_refused_once_the_code_is_edited(edit, is_ladder):
    how = {"deals": 2, "workers": 1, "checkpoint": "kept"}
    play = partial(evaluate, "random", SPEC, **how)
    if is_ladder:
        play = partial(ladder, ["random", SPEC], timed_moves=1, **how)
    play()
    edit()
    play()
    edit("40", "41")
    with pytest.raises(GuinoteError, match=f"in which {SPEC} had other code"):
        play()


def test_saved_results_without_fingerprints_go_on(edit):
    write_run(Path("policy"))
    play = partial(evaluate, "./policy", SPEC, workers=1, checkpoint="kept")
    play(deals=2)
    header, arrays = read_tensors(Path("kept"), "evaluation", FORMAT_VERSION)
    del header["fingerprints"]
    header |= {"agents": ["policy", SPEC], "files": {"policy": header["files"]["./policy"]}}
    write_tensors(Path("kept"), "evaluation", FORMAT_VERSION, header, arrays)
    reports = []
    play(deals=3, progress=reports.append)
    assert reports == [2, 1]
