-- How often earlier turns were blanked, so that a server can tell when what it remembers of them is out of date.
ALTER TABLE conversations ADD COLUMN redactions BIGINT NOT NULL DEFAULT 0;

-- Working copies from before this version may hold a file that was erased.
ALTER TABLE volumes ADD COLUMN purged BIGINT NOT NULL DEFAULT 0;
CREATE INDEX volumes_purged ON volumes (id) WHERE purged > 0;

CREATE INDEX runs_by_guest ON runs (author, id) WHERE author <> owner;
CREATE INDEX questions_by_person ON questions (recipient);

-- Whose turns have written each file, in the volumes that several people write to.
CREATE TABLE file_authors (
    volume_id TEXT NOT NULL REFERENCES volumes ON DELETE CASCADE,
    path BYTES NOT NULL,
    author TEXT NOT NULL,
    PRIMARY KEY (volume_id, path, author)
) CLUSTERED;
CREATE INDEX file_authors_by_author ON file_authors (author);

-- Erasures after which the database's file has not been rewritten yet.
CREATE TABLE unwiped (
    position SERIAL_KEY,
    erased BIGINT NOT NULL
);
