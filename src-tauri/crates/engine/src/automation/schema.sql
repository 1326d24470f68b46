-- Times are milliseconds since 1970.
CREATE TABLE automations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    -- Rises with each edit, so that a runner of the former definition adds no more work.
    revision INTEGER NOT NULL,
    -- How far its trigger has been turned into work: an event's sequence number, a time of
    -- change tracking in nanoseconds, or the last time of a schedule.
    position INTEGER NOT NULL,
    failures_in_a_row INTEGER NOT NULL DEFAULT 0,
    -- JSON; see `definition.rs`.
    definition TEXT NOT NULL
);

CREATE TABLE work (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    automation INTEGER NOT NULL,
    occasion TEXT NOT NULL,
    -- Work of one lane is done in its order, even while the first waits for another attempt.
    lane TEXT,
    -- Null once it is given up.
    due INTEGER,
    attempts INTEGER NOT NULL DEFAULT 0,
    looped INTEGER NOT NULL DEFAULT 0,
    subject TEXT,
    chain TEXT,
    -- JSON: the event or the changes.
    input TEXT NOT NULL
);
CREATE INDEX work_by_due ON work (automation, due);
CREATE INDEX work_by_lane ON work (automation, lane) WHERE lane IS NOT NULL AND due IS NOT NULL;
CREATE INDEX looped_work ON work (automation) WHERE looped;

CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    automation INTEGER NOT NULL,
    work INTEGER NOT NULL,
    occasion TEXT NOT NULL,
    attempt INTEGER NOT NULL,
    started INTEGER NOT NULL,
    ended INTEGER,
    outcome TEXT NOT NULL,
    subject TEXT,
    output TEXT
);
CREATE INDEX runs_by_automation ON runs (automation);
