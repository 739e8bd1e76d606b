import gzip
import json
import pickle
import random
import tracemalloc

import gymnasium
import numpy as np
import pytest

import guinote_env
from guinote_env import (
    ACTION_NAMES,
    Game,
    GuinoteError,
    Match,
    Record,
    Rules,
    View,
    append_records,
    read_records,
    record_arrays,
    record_tables,
    write_records,
)
from tests.support import (
    SAMPLES,
    SMALL,
    TABLES,
    find,
    first_legal,
    lively_action,
    positions,
    table_id,
    with_every_option,
)


def finished(rules, seed):
    *_, game = positions(rules, seed)
    return game


def match_after(actions, rules, seed=0):
    match, rng = Match(rules, seed), random.Random(seed)
    while actions and match.winner is None:
        match.apply(lively_action(match.legal_actions(), rng))
        actions -= 1
    return match


def parts(game):
    return game.rules, game.deals, game.leader, game.actions, game.points, game.winner


@pytest.mark.parametrize("table", [*TABLES, SMALL], ids=table_id)
def test_a_full_record_replays_exactly_and_a_one_seat_record_gives_the_same_views(table, scale):
    for seed, rules in enumerate(list(with_every_option(table))[:: 3 if scale == 1 else 1]):
        games = [game.copy() for game in positions(rules, seed)]
        for game in (games[len(games) // 2], games[-1]):
            record = Record.from_json(Record(game).to_json())
            assert parts(record.hands[0]) == parts(game)
            seat = seed % rules.players
            mine = Record.from_json(record.one_seat(seat).to_json())
            assert mine == Record(game.view(seat))
            assert mine.hands == [game.view(seat)]
            turns = [each for each in games[: len(game.actions)] if each.to_move == seat]
            assert [each.view for each in mine.decisions()] == [each.view(seat) for each in turns]
            assert list(mine.decisions()) == list(record.decisions(seat))


@pytest.mark.parametrize("rules", [Rules(players=2), Rules(), Rules(many_cantes=True)])
def test_any_of_the_passes_may_be_left_out(rules, scale):
    rng = random.Random(0)

    def thinned(entries, keep):
        return [each for each in entries if "pass" not in each or rng.random() < keep]

    for seed in range(20 * scale):
        game = finished(rules, seed)
        for record, key in ((Record(game), "actions"), (Record(game.view(seed % 2)), "history")):
            if key == "actions" and game.actions[-2:] == ["pass", "declare"]:
                continue  # without that pass, it is the partner who declares
            for keep in (0, 0.5):
                fields = json.loads(record.to_json())
                fields[key] = thinned(fields[key], keep)
                assert Record.from_json(json.dumps(fields)) == record


def test_without_passes_the_right_action_is_blamed():
    game = find(Rules(), lambda game: game.legal_actions() == ["pass"])
    fields = json.loads(Record(game).to_json())
    fields["actions"].append(fields["actions"][0])
    with pytest.raises(GuinoteError, match=r"action 4 .*you do not hold"):
        Record.from_json(json.dumps(fields))


def test_a_view_takes_the_events_of_a_record():
    view = find(Rules(players=2), lambda game: "sing C" in game.actions).view(0)
    history = json.loads(Record(view).to_json())["history"]
    assert ["sing", "C"] in [event[::2] for event in history]
    assert View(view.rules, 0, history) == view


def test_a_one_seat_record_holds_no_unseen_card_and_plays_on_in_varied_worlds():
    game = find(Rules(), lambda game: game.stock == 8 and len(game.trick) == 1)
    view = game.view(2)
    line = Record(game, notes={"seed": 1}).one_seat(2).to_json()
    assert all(Record(view.sample_world(seed)).one_seat(2).to_json() == line for seed in range(9))
    assert not [card for card in game.view(1).hand if f'"{card}"' in line]
    worlds = [Record.from_json(line).resume(seed) for seed in range(9)]
    assert all(world.view(2) == view for world in worlds)
    assert len({world.view(1).hand for world in worlds}) > 5
    with pytest.raises(GuinoteError, match="only what seat 2 saw"):
        list(Record.from_json(line).decisions(1))


@pytest.mark.parametrize("actions", [0, 150, 10**4])
def test_a_match_comes_back_with_its_score(actions):
    match = match_after(actions, Rules(players=2, garras=2))
    record = Record.from_json(Record(match, ["Ana", "ñ\n\u2028"], {"round": 1.5}).to_json())
    assert (record.players, record.notes) == (("Ana", "ñ\n\u2028"), {"round": 1.5})
    assert list(map(parts, record.hands)) == list(map(parts, match.games))
    for again in (record.resume(1), Record.from_json(record.one_seat(1).to_json()).resume(1)):
        assert (again.garras, again.cotos, again.winner) == (
            match.garras,
            match.cotos,
            match.winner,
        )
        assert again.view(1) == match.view(1)
    assert pickle.loads(pickle.dumps(record)) == record


def test_the_frozen_sample_opens():
    path = SAMPLES / "records-v1.jsonl"
    records = list(read_records(path))
    assert [(each.is_match, each.seat) for each in records] == [
        (False, None),
        (False, 1),
        (True, None),
        (True, 0),
    ]
    assert [each.to_json() for each in records] == path.read_text("utf-8").splitlines()


LINE = Record(finished(Rules(players=2), 1)).to_json()


def edited(**changes):
    fields = json.loads(LINE) | changes
    return json.dumps({name: value for name, value in fields.items() if value is not ...})


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (LINE[:-9], "ends too early"),
        ("[1]", "must be a JSON object"),
        ("[" * 10**5, "nests too deeply"),
        ("x" * (2**22 + 1), "over the limit"),
        ('{"a":1,"A":2}', "twice"),
        (edited(format="pgn"), "no game record"),
        (edited(format_version=2), "upgrade guinote"),
        (edited(rules={"player": 2}), "did you mean 'players'"),
        (edited(rules={"players": 3}), "players must be one of"),
        (edited(deals=...), "lacks the key 'deals'"),
        (edited(deals=[["1O"] * 40]), "twice in the deal"),
        (edited(actions=["pass"]), "action 0 ('pass')"),
        (edited(actions=[3]), "actions 0 cannot be 3"),
        (edited(leader=2), "leader must be"),
        (edited(points=[1, 2]), "states points"),
        (edited(players=["me"]), "must list 2 names"),
        (edited(seat=0), "both 'seat' and 'history'"),
        (edited(seed=7), "does not belong here"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_line_is_named_with_its_cause(line, cause, tmp_path):
    path, errors = tmp_path / "games.jsonl", []
    path.write_text(f"{LINE}\n\n{line}\n{LINE}")
    with pytest.raises(GuinoteError, match="line 3: ") as caught:
        list(read_records(path))
    assert cause in str(caught.value)
    assert len(list(read_records(path, errors.append))) == 2
    assert list(map(str, errors)) == [str(caught.value)]


def test_no_damage_to_a_line_raises_anything_but_a_clear_error(scale):
    rng, junk = random.Random(0), [None, True, -1, 10**30, 1.5, "", "1O", [], [[]], {}, {"a": []}]
    lines = (SAMPLES / "records-v1.jsonl").read_text("utf-8").splitlines()
    refused = 0
    for _ in range(400 * scale):
        whole = holder = json.loads(rng.choice(lines))
        while True:
            key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
            if not isinstance(holder[key], list | dict) or not holder[key] or rng.random() < 0.2:
                break
            holder = holder[key]
        holder[key] = rng.choice(junk)
        try:
            Record.from_json(json.dumps(whole))
        except GuinoteError:
            refused += 1
    assert refused > 300 * scale


def test_a_line_with_its_keys_sorted_is_the_same_record():
    game = finished(Rules(players=2), 1)
    record = Record(game, notes={"seed": 1, "deal": 2})
    rewritten = Record.from_json(json.dumps(json.loads(record.to_json()), sort_keys=True))
    assert {rewritten} == {record}
    assert record != Record(game, notes={"seed": 2, "deal": 1})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_people_save_it_reads_like_a_clean_one(encoding, tmp_path):
    record = Record(finished(Rules(players=2), 1), ["año", "b"])
    (tmp_path / "a").write_bytes(f"\r\n {record.to_json().lower()} \r\n\r\n".encode(encoding))
    assert list(read_records(tmp_path / "a")) == [record]


def test_gzip_is_read_whatever_the_files_name(tmp_path):
    record, path = Record.from_json(LINE), tmp_path / "a"
    path.write_bytes(packed := gzip.compress(f"{LINE}\r\n".encode()) * 2)
    assert list(read_records(path)) == [record] * 2
    with pytest.raises(GuinoteError, match="in plain UTF-8"):
        append_records(path, record)
    assert path.read_bytes() == packed


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        (gzip.compress(LINE.encode())[:-20], "truncated or damaged"),
        (gzip.compress(LINE.encode())[:10] + b"\xff" * 99, "truncated or damaged"),
        (b"more", "truncated or damaged"),
        (gzip.compress((b" " * 2**16 + b"\n") * 80), "over the limit of 4,194,304"),
    ],
    ids=["cut", "garbled", "joined", "bomb"],
)
def test_bad_gzip_is_named_after_the_records_before_it(rest, cause, tmp_path):
    (tmp_path / "a").write_bytes(gzip.compress(f"{LINE}\n".encode()) + rest)
    errors = []
    assert len(list(read_records(tmp_path / "a", errors.append))) == 1
    assert [cause in str(each) for each in errors] == [True]


def test_reading_needs_no_more_memory_for_more_records(tmp_path):
    def peak(count):
        (tmp_path / "a").write_text(f"{LINE}\n" * count)
        tracemalloc.start()
        assert sum(1 for _ in read_records(tmp_path / "a")) == count
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(600) < peak(60) + 50_000


def test_writing_loses_nothing(tmp_path):
    path, record = tmp_path / "games.jsonl", Record.from_json(LINE)
    write_records(path, [record] * 2)
    with pytest.raises(GuinoteError, match="exists"):
        write_records(path, record)
    with pytest.raises(GuinoteError, match="expected a Record"):
        write_records(path, [record, Game()], force=True)
    path.write_text(path.read_text().strip())
    append_records(path, record)
    assert list(read_records(path)) == [record] * 3
    assert list(tmp_path.iterdir()) == [path]
    path.write_text("my thesis")
    with pytest.raises(GuinoteError, match="holds no game records"):
        write_records(path, record, force=True)


@pytest.mark.parametrize("rules", [Rules(), Rules(players=2, deck=48, auto_announce=True)])
def test_the_tables_and_arrays_agree_with_the_games(rules):
    games = [finished(rules, seed) for seed in range(60)]
    records = list(map(Record, games))
    hands, tricks, decisions = record_tables(records)
    assert hands["winner"].tolist() == [game.winner for game in games]
    assert hands["vuelta"].tolist() == [game.vuelta for game in games]
    for number, game in enumerate(games):
        history = game.view(0).history
        first = history[: [*(e.kind for e in history[1:]), "deal"].index("deal") + 1]
        row, mine = hands.iloc[number], tricks[tricks["record"] == number]
        assert set(row["cards_1"].split(",")) == set(game.deals[0][6:12])
        assert mine["winner"].tolist() == [e.seat for e in history if e.kind == "trick"]
        cards = mine[[f"card_{place}" for place in range(rules.players)]].to_numpy().ravel()
        assert list(cards) == [e.card for e in history if e.kind == "play"][: len(cards)]
        assert mine[~mine["vuelta"]]["points"].sum() == 120
        exchanges = [e.seat for e in first if e.kind == "exchange"]
        assert hands["exchanged_by"][number : number + 1].dropna().tolist() == exchanges
        cantes = row["twenties_0"] + row["twenties_1"] + hands["forty_by"].notna()[number]
        assert cantes == sum(e.kind == "sing" for e in first)

    every = [each for record in records for each in record.decisions()]
    choices = [each for each in every if len(each.view.legal_actions) > 1]
    assert decisions["action"].tolist() == [each.action for each in choices]
    assert decisions["legal"].tolist() == [",".join(each.view.legal_actions) for each in choices]
    arrays = record_arrays(records)
    assert np.array_equal(arrays["observation"], [each.view.observation() for each in choices])
    assert [ACTION_NAMES[action] for action in arrays["action"]] == decisions["action"].tolist()
    winners = hands["winner"].to_numpy(int)[arrays["record"]]
    assert np.array_equal(arrays["outcome"] == 1, winners == arrays["seat"] % 2)
    assert len(record_arrays(records, forced=True)["action"]) == len(every)


def test_tables_of_one_seat_records_show_nothing_of_the_other_hands():
    hands, _, decisions = record_tables(Record(finished(Rules(), 3)).one_seat(2))
    assert hands.filter(like="cards_").notna().to_numpy().tolist() == [[False, False, True, False]]
    assert set(decisions["seat"]) == {2}


@pytest.mark.parametrize("episode", ["hand", "match"])
def test_every_environment_can_write_records(episode, tmp_path):
    options = {"players": 2, "garras": 2, "cotos": 1, "episode": episode}
    aec, rewards = guinote_env.env(record=tmp_path / "aec", **options), {}
    aec.reset(seed=0)
    for agent in aec.agent_iter():
        seen, rewards[agent], is_over, *_ = aec.last()
        aec.step(None if is_over else first_legal(seen["action_mask"]))
    (record,) = read_records(tmp_path / "aec")
    assert (record.is_match, rewards[f"player_{record.winner}"]) == (episode == "match", 1)

    single, is_over = gymnasium.make("Guinote-v0", record=tmp_path / "one", **options), False
    single.reset(seed=0)
    while not is_over:
        _, reward, is_over, *_ = single.step(first_legal(single.action_masks()))
    assert [1 - 2 * each.winner for each in read_records(tmp_path / "one")] == [reward]

    many, results = gymnasium.make_vec("Guinote-v0", 4, record=tmp_path / "many", **options), []
    many.reset(seed=0)
    for _ in range(200):
        _, rewards, are_over, *_ = many.step(first_legal(many.action_masks()))
        results += rewards[are_over].tolist()
    assert len(results) > 4
    assert [1 - 2 * each.winner for each in read_records(tmp_path / "many")] == results


def test_arrays_are_made_once_at_their_full_size():
    records = [Record(finished(Rules(), seed)) for seed in range(20)] * 100
    record_arrays(records[0])
    tracemalloc.start()
    arrays = record_arrays(records)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.3 * sum(each.nbytes for each in arrays.values())
    for name in ("observation", "action", "seat", "outcome"):
        assert np.array_equal(
            arrays[name], np.concatenate([record_arrays(records[:20])[name]] * 100)
        )
