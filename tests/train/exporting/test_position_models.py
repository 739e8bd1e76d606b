import json
import os
import re
import subprocess

import numpy as np
import onnxruntime
import pytest

from guinote_agents import load
from guinote_agents.positions.views import inputs_of
from guinote_env import ACTION_NAMES, Batch, GuinoteError, Rules
from guinote_train import export
from tests.agents.networks import linear_model
from tests.agents.positions.vectors import VECTORS, vectors_for
from tests.support import FLAGS_V1, ROOT, SAMPLES, with_every_option

NATIVE = ROOT / os.environ.get("NATIVE", ".venv/native")  # `make test-full` installs it


@pytest.fixture(scope="module", params=[2, 4])
def shipped(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("position") / "cpu.onnx"
    return request.param, export("policy-v2", path, inputs="position", players=request.param)


def assert_passes(path, vectors):
    rows = [each["inputs"] for each in vectors]
    inputs = {name: np.array([row[name] for row in rows], np.int32) for name in rows[0]}
    outputs = onnxruntime.InferenceSession(path).run(["logits", "win_chance"], inputs)
    for vector, logits, chance in zip(vectors, *outputs, strict=True):
        allowed = {ACTION_NAMES[at]: logits[at] for at in np.flatnonzero(logits > -1e8)}
        assert allowed == pytest.approx(vector["logits"], abs=1e-4)
        assert chance == pytest.approx(vector["win_chance"], abs=1e-4)


def written_vectors(path):
    return list(map(json.loads, path.with_suffix(".vectors.jsonl").read_text().splitlines()[1:]))


@pytest.mark.full
def test_the_model_passes_the_shared_vectors_and_its_own(shipped):
    players, path = shipped
    assert_passes(path, vectors_for(players) + written_vectors(path))


@pytest.mark.full
def test_with_every_key_it_chooses_as_from_the_history(shipped):
    players, path = shipped
    tables = [Rules(players=players, deck=deck) for deck in (36, 40, 48)]
    batch = Batch([each for table in tables for each in with_every_option(table, FLAGS_V1)], 96, 0)
    session, rows = onnxruntime.InferenceSession(path), np.arange(len(batch))
    for _ in range(150):
        (logits,) = session.run(["logits"], inputs_of(batch.views()))
        actions = load("policy-v2").act_batch(batch.views(), rows)
        assert logits[rows, actions] == pytest.approx(logits.max(axis=1), abs=1e-4)
        batch.step(actions)


@pytest.mark.full
@pytest.mark.skipif(not NATIVE.exists(), reason="ONNX Runtime for C++ is not installed")
def test_the_example_in_cpp_passes_the_vectors(shipped, tmp_path):
    players, path = shipped
    build = re.search(r"^c\+\+ .*?[^\\]$", (ROOT / "docs/positions.md").read_text(), re.M | re.S)[0]
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    subprocess.run(build, shell=True, cwd=tmp_path, env=os.environ | {"ORT": NATIVE}, check=True)
    lines = "".join(f"{json.dumps(each['position'])}\n" for each in vectors_for(players))
    answers = subprocess.check_output([tmp_path / "choose", path], input=lines, text=True)
    wanted = [{key: each[key] for key in ("action", "inputs")} for each in vectors_for(players)]
    assert list(map(json.loads, answers.splitlines())) == wanted


@pytest.mark.full
def test_a_style_may_come_before_or_after_the_encoder(tmp_path):
    for source, inputs in (("policy-v1.onnx", "position"), ("position-v3.onnx", None)):
        out = tmp_path / source
        export(SAMPLES / source, out, inputs=inputs, temperature=5, beginner=True)
        assert load(out).takes_position
        assert_passes(out, written_vectors(out))


def test_declare_alone_is_chosen_short_of_101():
    inputs = {name: np.array([row], np.int32) for name, row in VECTORS[0]["inputs"].items()}
    inputs["legal"][0] = [name == "declare" for name in ACTION_NAMES]
    (logits,) = onnxruntime.InferenceSession(SAMPLES / "position-v3.onnx").run(["logits"], inputs)
    assert ACTION_NAMES[logits.argmax()] == "declare"


def test_inputs_that_a_file_cannot_have_are_refused(tmp_path):
    (reader := tmp_path / "reader.onnx").write_bytes(linear_model("history").SerializeToString())
    cases = {
        "only an ONNX model": ("policy", "cpu.safetensors", "position"),
        "must be one of": ("policy", "cpu.onnx", "history"),
        "reads the history": (reader, "cpu.onnx", "position"),
        "encoder built in": (SAMPLES / "position-v3.onnx", "cpu.onnx", "observation"),
    }
    for cause, (source, name, inputs) in cases.items():
        with pytest.raises(GuinoteError, match=cause):
            export(source, tmp_path / name, inputs=inputs)
    assert list(tmp_path.iterdir()) == [reader]
