"""Calls into the JavaScript module, and what the engine says that they must give."""

import json
import subprocess
from dataclasses import asdict

import pytest

from guinote_agents.policy.style import EXCLUDED
from guinote_env import ACTION_NAMES, Views
from guinote_env.lowlevel import derive, fraction
from tests.support import ROOT, SAMPLES, positions

JS = ROOT / "js"
_IN_NODE = """
import { readFileSync } from "node:fs";
import { answers } from "./answers.mjs";
const module = await import(process.argv[2]);
const calls = JSON.parse(readFileSync(0, "utf8"));
// A Buffer that does not start where its memory does.
const bytes = Buffer.concat([Buffer.of(0), readFileSync(process.argv[1])]).subarray(1);
console.log(JSON.stringify(answers(module, bytes, calls)));
"""


def in_node(calls, path=SAMPLES / "policy-v1.safetensors", module=JS / "index.js"):
    line = ["node", "--input-type=module", "--eval", _IN_NODE, path, module.as_uri()]
    done = subprocess.run(
        line, cwd=ROOT / "tests" / "js", input=json.dumps(calls), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def position_of(view, history=None):
    history = view.history if history is None else history
    return {"rules": asdict(view.rules), "seat": view.seat, "history": history}


def turns(rules, seed):
    return [game.view(game.to_move) for game in positions(rules, seed) if game.to_move is not None]


def bits(view):
    return "".join(map(str, view.observation()))


def assert_plays_like(policy, views, run):
    """`run` answers calls with the policy's file."""
    calls, expected, batch = [], [], Views(views)
    seeds = range(len(views))
    rows = zip(
        views, policy.styled_logits(batch), policy.act_batch(batch, seeds), seeds, strict=True
    )
    for view, logits, action, seed in rows:
        position, legal = position_of(view), view.legal_actions
        declares = "declare" in legal and view.points[view.seat % 2] >= 101
        taken = [name for name in legal if (name == "declare") == declares]
        wanted = {name: logits[ACTION_NAMES.index(name)] for name in taken}
        calls += [
            ["logits", position, legal],
            ["winChance", position],
            ["choose", position, legal[::-1], {"draw": fraction(derive(seed, 0))}],
        ]
        expected += [
            pytest.approx(
                {name: each for name, each in wanted.items() if each > EXCLUDED}, abs=1e-4
            ),
            pytest.approx(policy.win_chance(view), abs=1e-4),
            ACTION_NAMES[action],
        ]
    for call, answer, right in zip(calls, run(calls), expected, strict=True):
        assert answer == right, call
