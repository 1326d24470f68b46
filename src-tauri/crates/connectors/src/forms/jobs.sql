-- A job is seen only through the share and the folder that launched it.
CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    share TEXT NOT NULL,
    folder TEXT NOT NULL,
    form TEXT NOT NULL,
    job_type TEXT NOT NULL,
    user TEXT NOT NULL,
    -- running, success, failed or aborted
    status TEXT NOT NULL,
    -- In nanoseconds since 1970.
    started INTEGER NOT NULL,
    ended INTEGER,
    exit_code INTEGER,
    -- JSON. Passwords are masked here and in the output.
    extravars TEXT NOT NULL,
    output TEXT NOT NULL DEFAULT ''
) STRICT;

CREATE INDEX running_jobs ON jobs (id) WHERE status = 'running';
