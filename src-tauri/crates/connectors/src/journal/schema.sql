CREATE TABLE activity (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    time INTEGER NOT NULL,              -- nanoseconds since 1970
    share TEXT NOT NULL,
    via TEXT NOT NULL,
    client TEXT NOT NULL,
    tool TEXT NOT NULL,
    paths TEXT NOT NULL,                -- JSON array
    outcome TEXT NOT NULL,
    detail TEXT,
    undone INTEGER NOT NULL DEFAULT 0
) STRICT;

-- A change that is under way or can be undone. Its id is that of its activity entry.
CREATE TABLE changes (
    id INTEGER PRIMARY KEY,
    site TEXT NOT NULL,                 -- JSON: the root, and the places changed in it
    steps TEXT NOT NULL DEFAULT '[]',   -- JSON array
    kept_bytes INTEGER NOT NULL DEFAULT 0
) STRICT;

-- Whoever works on a change holds its places, and the row outlives a crash.
CREATE TABLE claims (
    change INTEGER PRIMARY KEY,
    owner TEXT NOT NULL,
    undoing INTEGER NOT NULL,
    keys TEXT NOT NULL                  -- JSON array
) STRICT;

-- Small copies. Larger ones are the files undo/<change>/<hash>.
CREATE TABLE copies (
    change INTEGER NOT NULL,
    hash TEXT NOT NULL,
    bytes BLOB NOT NULL,
    UNIQUE (change, hash)
) STRICT;

CREATE TABLE totals (kept_bytes INTEGER NOT NULL) STRICT;
INSERT INTO totals VALUES (0);

CREATE TRIGGER count_copies AFTER UPDATE OF kept_bytes ON changes BEGIN
    UPDATE totals SET kept_bytes = kept_bytes + new.kept_bytes - old.kept_bytes;
END;

CREATE TRIGGER forget_change AFTER DELETE ON changes BEGIN
    UPDATE totals SET kept_bytes = kept_bytes - old.kept_bytes;
    DELETE FROM copies WHERE change = old.id;
END;
