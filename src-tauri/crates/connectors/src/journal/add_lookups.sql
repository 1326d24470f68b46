-- The stretches of 256 entries in which a share occurs. An index on the share would cost a page
-- at every commit; this is written once a stretch.
CREATE TABLE stretches (
    share TEXT NOT NULL,
    first INTEGER NOT NULL,
    PRIMARY KEY (share, first)
) STRICT, WITHOUT ROWID;

INSERT OR IGNORE INTO stretches SELECT share, id & ~255 FROM activity;

CREATE TRIGGER note_stretch AFTER INSERT ON activity BEGIN
    INSERT OR IGNORE INTO stretches VALUES (new.share, new.id & ~255);
END;

CREATE INDEX undone_activity ON activity (id) WHERE undone;
