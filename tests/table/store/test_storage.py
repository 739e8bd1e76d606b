import asyncio
import random
import re
import shutil
import sqlite3
import subprocess
import sys
import threading
from collections import Counter
from contextlib import closing

import httpx
import pytest
from websockets.exceptions import ConnectionClosed

from guinote_env import GuinoteError, Rules
from guinote_table.play.stored_match import StoredMatch
from guinote_table.players.accounts import Accounts
from guinote_table.players.careers import Careers
from guinote_table.store import database as schema
from guinote_table.store.database import FILE_NAME, opened
from guinote_table.store.matches import Matches, Player, Seat, Terms
from tests.cli.running import guinote
from tests.support import ROOT, SAMPLES
from tests.table.clients import Person, new_guest, serving


def test_kill_9_loses_no_acknowledged_action(tmp_path, scale):
    rng, ana, code, acknowledged, seen = random.Random(0), None, None, {}, 0
    for _ in range(2 * scale):
        with serving(tmp_path) as (url, process):
            ana = ana or Person(url)
            ana.http.base_url = httpx.URL(f"{url}/api")
            if code is None or seen > 700:  # it must not end before the kill
                code, seen, acknowledged = ana.open({"garras": 5, "cotos": 5}), 0, {}
            with ana.sit(code) as chair, pytest.raises(ConnectionClosed):
                assert chair.my_turn()["turn"] >= seen
                killer = threading.Timer(rng.uniform(0.2, 0.6), process.kill)
                killer.start()
                while True:
                    turn, action = chair.scene["turn"], chair.answer()
                    chair.my_turn()
                    acknowledged |= {turn: action} if action else {}
            seen = chair.scene["turn"]
        with opened(tmp_path / "data") as database:
            stored = [
                action for game in StoredMatch(database, code).games for action in game.actions
            ]
        assert len(stored) >= seen
        assert {turn: stored[turn] for turn in acknowledged} == acknowledged != {}


def test_an_action_that_cannot_be_stored_does_not_happen(tmp_path):
    with opened(tmp_path) as database:
        seats = [Seat(new_guest(database)), Seat(level="easy")]
        match = StoredMatch.create(database, Terms(Rules(players=2)), seats)
        database.execute("PRAGMA query_only = ON")
        with pytest.raises(sqlite3.Error):
            match.apply(match.games[0].legal_actions()[0])
        assert (match.turn, match.games[0].actions) == (0, [])


@pytest.mark.parametrize("later", [[], ["ALTER TABLE players ADD COLUMN motto TEXT"]])
def test_the_frozen_database_opens_whole(tmp_path, monkeypatch, later):
    monkeypatch.setattr(schema, "MIGRATIONS", schema.MIGRATIONS + later)
    shutil.copy(SAMPLES / "table-v1.sqlite3", tmp_path / FILE_NAME)
    with opened(tmp_path) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (len(schema.MIGRATIONS),)
        ana = asyncio.run(Accounts(database).verify("Ana", "las cuarenta"))
        going, over = (
            StoredMatch(database, each["code"]) for each in Matches(database).listing(ana)
        )
        assert (going.turn, going.score.winner) == (25, None)
        assert over.record(0).winner == 0
        profile = Careers(database).profile(ana)
        assert (profile["place"], profile["tallies"]["matches_won"]) == (1, 1)
        assert profile["experience"] > 0


def test_the_frozen_database_of_version_1_plays_on(tmp_path):
    shutil.copy(SAMPLES / "table-v1.sqlite3", tmp_path / FILE_NAME)
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as old, old:
        tables = "players", "sessions", "matches", "seats", "hands", "tallies", "achievements"
        loser = new_guest(old)
        for row in [("hands_won", 0), ("best_margin", 12)]:
            old.execute("INSERT INTO tallies VALUES (?, ?, ?)", [loser.id, *row])
        before = {name: old.execute(f"SELECT * FROM {name}").fetchall() for name in tables}
    before["tallies"][before["tallies"].index((loser.id, "best_margin", 12))] = (
        loser.id,
        "best_margin",
        0,
    )
    with opened(tmp_path) as database:
        for name, rows in before.items():
            after = database.execute(f"SELECT * FROM {name}").fetchall()
            assert [new[: len(old)] for old, new in zip(rows, after, strict=True)] == rows
        (code,) = database.execute("SELECT code FROM matches WHERE NOT is_over").fetchone()
        match = StoredMatch(database, code)
        match.apply(match.games[-1].legal_actions()[0])
        assert StoredMatch(database, code).turn == 26


def test_the_frozen_database_of_version_2_opens_whole(tmp_path):
    shutil.copy(SAMPLES / "table-v2.sqlite3", tmp_path / FILE_NAME)
    with opened(tmp_path) as database:
        listed = Matches(database).listing(Player(1, "Ana"))
        marked, guided, loaded, won = (StoredMatch(database, each["code"]) for each in listed)
        assert (marked.marks[0], guided.terms.guided) == ({"sing C": True, "sing B": False}, True)
        assert (loaded.seats[1].alias, loaded.score.winner) == ("Blas", loaded.record(0).winner)
        assert (won.score.given_up_by, listed[3]["has_news"]) == (1, True)
        assert won.rating_change(0).rating == Careers(database).profile(won.people[0])["rating"] > 0


def test_careers_of_version_2_stay_whole_when_a_guest_joins_one(tmp_path):
    shutil.copy(SAMPLES / "table-v2.sqlite3", tmp_path / FILE_NAME)
    with opened(tmp_path) as database:
        careers, ana, guest = Careers(database), Player(1, "Ana"), new_guest(database)
        before = careers.profile(ana)["tallies"]
        careers.add(guest, Counter(matches=1))
        with database:
            database.execute("DELETE FROM tallies WHERE player = 1")
            careers.merge(guest, ana)
        assert before["match_streak"] > 0
        before.update(matches=1, match_streak=-before["match_streak"])
        assert careers.profile(ana)["tallies"] == before


def test_the_frozen_database_of_version_3_opens_whole(tmp_path):
    shutil.copy(SAMPLES / "table-v3.sqlite3", tmp_path / FILE_NAME)
    with opened(tmp_path) as database:
        accounts, careers, ana = Accounts(database), Careers(database), Player(1, "Ana")
        assert (accounts.server_id, asyncio.run(accounts.verify(*ana[1:], "las cuarenta"))) == (
            "31606bb5",
            ana,
        )
        assert database.execute("SELECT is_revoked FROM sessions").fetchall() == [(1,)]
        waiting, over = (
            StoredMatch(database, each["code"]) for each in Matches(database).listing(ana)
        )
        assert (over.rematch, waiting.seats) == (waiting.code, [Seat(ana), Seat()])
        careers.merge(Player(2, None), ana)
        tallies = careers.profile(ana)["tallies"]
        assert (tallies["matches"], tallies["matches_won"], tallies["ranked"]) == (2, 1, 1)


def contents(path):
    with closing(sqlite3.connect(path)) as database:
        return database.execute("PRAGMA user_version").fetchone(), list(database.iterdump())


def test_a_private_backup_comes_before_a_migration(tmp_path):
    shutil.copy(SAMPLES / "table-v1.sqlite3", tmp_path / FILE_NAME)
    before = contents(tmp_path / FILE_NAME)
    (tmp_path / "backup-v1.sqlite3").mkdir()
    with pytest.raises(GuinoteError, match="was not upgraded"), opened(tmp_path):
        pass
    assert contents(tmp_path / FILE_NAME) == before
    (tmp_path / "backup-v1.sqlite3").rmdir()
    for _ in range(2):
        with opened(tmp_path):
            (backup,) = tmp_path.glob("backup*")
    assert contents(backup) == before != contents(tmp_path / FILE_NAME)
    assert backup.stat().st_mode & 0o077 == 0


def test_the_documented_backup_is_private_and_opens(tmp_path):
    (line,) = re.findall(r"^.*sqlite3 .*VACUUM.*$", (ROOT / "docs/hosting.md").read_text(), re.M)
    line = line.replace("/var/lib/guinote", "data").replace("/backups", "copy")
    program = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).execute(sys.argv[2])"
    stand_in = "" if shutil.which("sqlite3") else f'sqlite3() {{ $0 -c "{program}" "$@"; }};'
    (tmp_path / "copy").mkdir()
    with opened(tmp_path / "data") as database:
        guest = new_guest(database)
        subprocess.run(["sh", "-c", stand_in + line, sys.executable], cwd=tmp_path, check=True)
    (backup,) = (tmp_path / "copy").iterdir()
    assert backup.stat().st_mode & 0o077 == 0
    backup.rename(backup.with_name(FILE_NAME))
    with opened(tmp_path / "copy") as database:
        assert database.execute("SELECT id FROM players").fetchall() == [(guest.id,)]


def test_an_old_sqlite_is_refused_before_anything_is_written(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(GuinoteError, match=r"needs SQLite 3\.35"), opened(tmp_path / "data"):
        pass
    assert list(tmp_path.iterdir()) == []


def test_a_match_may_lack_an_option_but_an_unknown_one_is_refused(tmp_path):
    with opened(tmp_path) as database:
        ana = new_guest(database)
        code = StoredMatch.create(database, Terms(Rules(players=2)), [Seat(ana), Seat()]).code
        (listed,) = Matches(database).listing(ana)
        with database:
            database.execute("UPDATE matches SET terms = json_remove(terms, '$.rules.open_cantes')")
        assert StoredMatch(database, code).terms.rules == Rules(players=2)
        assert Matches(database).listing(ana) == [listed]
        with database:
            database.execute("UPDATE matches SET terms = json_set(terms, '$.rules.later_rule', 1)")
    with pytest.raises(GuinoteError, match=r"later_rule.*upgrade guinote"), opened(tmp_path):
        pass


def test_a_database_that_is_not_ours_to_use_is_left_alone(tmp_path, monkeypatch):
    def refused(words):
        before = (tmp_path / FILE_NAME).read_bytes()
        with pytest.raises(GuinoteError, match=words), opened(tmp_path):
            pass
        assert (tmp_path / FILE_NAME).read_bytes() == before

    with opened(tmp_path):
        refused("another server")
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, "CREATE TABLE a (b); BROKEN"])
    refused("cannot open")
    monkeypatch.setattr(schema, "MIGRATIONS", [])
    refused("upgrade guinote")
    (tmp_path / FILE_NAME).write_text("my thesis" * 99)
    refused("restore a backup")
    (tmp_path / FILE_NAME).unlink()
    sqlite3.connect(tmp_path / FILE_NAME).execute("CREATE TABLE mine (a)").connection.close()
    refused("another program")


def test_a_port_in_use_gets_one_line(url, tmp_path):
    done = guinote("serve", "--port", url.split(":")[-1], "--data", tmp_path / "data")
    assert (done.returncode, done.stderr.count("\n"), list(tmp_path.iterdir())) == (1, 1, [])
    assert "another --port" in done.stderr
