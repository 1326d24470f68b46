CREATE TABLE events (
    sequence INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    type TEXT NOT NULL,
    object TEXT,
    caused_by TEXT,
    -- Nanoseconds since 1970: when it was stored, whatever time it names itself.
    stored INTEGER NOT NULL,
    -- JSON: the automations that led to it.
    chain TEXT,
    -- JSON, without `sequence`.
    body TEXT NOT NULL
);
CREATE INDEX events_by_type ON events (type);
CREATE INDEX events_by_object ON events (object) WHERE object IS NOT NULL;
CREATE INDEX events_by_cause ON events (caused_by) WHERE caused_by IS NOT NULL;

CREATE TABLE chunks (
    -- See `index::Key`.
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    source_id TEXT NOT NULL,
    words INTEGER NOT NULL,
    added_automatically INTEGER NOT NULL,
    -- The text was read from the file that `url` names.
    extracted INTEGER NOT NULL,
    url TEXT,
    metadata TEXT,
    text TEXT NOT NULL
);
CREATE INDEX chunks_by_url ON chunks (url) WHERE url IS NOT NULL;

CREATE TABLE files (url TEXT PRIMARY KEY, mime TEXT NOT NULL, bytes BLOB NOT NULL);

-- The rest derives from the chunks' text, by the rules of `words.rs`.
CREATE VIRTUAL TABLE terms USING fts5 (
    text, content = '', contentless_delete = 1, tokenize = "ascii tokenchars '_'"
);
CREATE VIRTUAL TABLE occurrences USING fts5vocab (terms, instance);

-- Words that are long enough to be compounds, to be found by their parts.
CREATE TABLE long_words (id INTEGER PRIMARY KEY, term TEXT NOT NULL UNIQUE, plain TEXT NOT NULL);
CREATE VIRTUAL TABLE word_parts USING fts5 (
    plain, term UNINDEXED, content = long_words, content_rowid = id,
    tokenize = trigram, detail = none, columnsize = 0
);

CREATE TABLE totals (
    chunks INTEGER NOT NULL,
    words INTEGER NOT NULL,
    last_serial INTEGER NOT NULL,
    -- Chunks removed since `long_words` was last swept.
    removed INTEGER NOT NULL
);
INSERT INTO totals VALUES (0, 0, 0, 0);
