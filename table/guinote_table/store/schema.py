"""The tables of the database, as the steps that make them."""

# The database's version is how many of these it has had. Never change one: add another.
MIGRATIONS = [
    """
    CREATE TABLE players (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT,
        name_key TEXT UNIQUE,
        password_hash TEXT,
        mu REAL,
        sigma REAL,
        rating REAL
    );
    CREATE INDEX players_by_rating ON players (rating) WHERE rating IS NOT NULL;
    CREATE TABLE sessions (
        token_hash TEXT PRIMARY KEY,
        player INTEGER NOT NULL REFERENCES players,
        expires REAL NOT NULL
    ) WITHOUT ROWID;
    CREATE TABLE matches (
        code TEXT PRIMARY KEY,
        terms TEXT NOT NULL,
        score TEXT NOT NULL,
        is_over INTEGER NOT NULL,
        updated REAL NOT NULL
    ) WITHOUT ROWID;
    CREATE TABLE seats (
        code TEXT NOT NULL REFERENCES matches ON DELETE CASCADE,
        seat INTEGER NOT NULL,
        player INTEGER REFERENCES players,
        level TEXT,
        is_listed INTEGER NOT NULL DEFAULT 1,
        PRIMARY KEY (code, seat)
    ) WITHOUT ROWID;
    CREATE INDEX seats_by_player ON seats (player);
    CREATE TABLE hands (
        code TEXT NOT NULL REFERENCES matches ON DELETE CASCADE,
        number INTEGER NOT NULL,
        leader INTEGER NOT NULL,
        deals TEXT NOT NULL,
        actions TEXT NOT NULL,
        PRIMARY KEY (code, number)
    );
    CREATE TABLE tallies (
        player INTEGER NOT NULL REFERENCES players,
        name TEXT NOT NULL,
        value INTEGER NOT NULL,
        PRIMARY KEY (player, name)
    ) WITHOUT ROWID;
    CREATE TABLE achievements (
        player INTEGER NOT NULL REFERENCES players,
        name TEXT NOT NULL,
        earned REAL NOT NULL,
        PRIMARY KEY (player, name)
    ) WITHOUT ROWID;
    """,
    """
    ALTER TABLE seats ADD COLUMN alias TEXT;
    ALTER TABLE seats ADD COLUMN marks TEXT NOT NULL DEFAULT '{}';
    ALTER TABLE seats ADD COLUMN rating REAL;
    ALTER TABLE seats ADD COLUMN rating_change REAL;
    ALTER TABLE seats ADD COLUMN has_news INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE hands ADD COLUMN played REAL NOT NULL DEFAULT 0;
    -- Version 1 took the margins of lost hands too.
    UPDATE tallies SET value = 0 WHERE name = 'best_margin'
        AND player IN (SELECT player FROM tallies WHERE name = 'hands_won' AND value = 0);
    """,
    """
    -- What each hand and match added to a career, in order of time. `tallies` is their sum.
    CREATE TABLE results (
        id INTEGER PRIMARY KEY,
        player INTEGER NOT NULL REFERENCES players,
        figures TEXT NOT NULL
    );
    CREATE INDEX results_by_player ON results (player);
    -- A career so far becomes one result, as of the player's last finished match.
    INSERT INTO results (player, figures)
        SELECT player, json_group_object(name, value) FROM tallies GROUP BY player ORDER BY (
            SELECT max(updated) FROM seats JOIN matches USING (code)
            WHERE seats.player = tallies.player AND is_over
        );
    CREATE TABLE server (id TEXT NOT NULL);
    INSERT INTO server VALUES (lower(hex(randomblob(4))));
    ALTER TABLE sessions ADD COLUMN is_revoked INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE matches ADD COLUMN rematch TEXT;
    """,
]
