-- A volume belongs to one conversation, or is shared and has a name. Its version rises with each turn that changes it.
CREATE TABLE volumes (
    id TEXT PRIMARY KEY,
    conversation_id TEXT REFERENCES conversations ON DELETE CASCADE,
    name TEXT,
    version BIGINT NOT NULL DEFAULT 0
) CLUSTERED;
CREATE INDEX volumes_by_conversation ON volumes (conversation_id) WHERE conversation_id IS NOT NULL;
CREATE INDEX volumes_by_name ON volumes (name) WHERE name IS NOT NULL;

-- The manifest. Paths are UTF-8 as bytes, so that both databases sort them alike. An empty folder's ends with a slash.
CREATE TABLE volume_files (
    volume_id TEXT NOT NULL REFERENCES volumes ON DELETE CASCADE,
    path BYTES NOT NULL,
    blob_id TEXT,                               -- none for a folder or an empty file
    digest TEXT NOT NULL,
    size BIGINT NOT NULL,
    executable BOOLEAN NOT NULL,
    modified BIGINT NOT NULL,
    version BIGINT NOT NULL DEFAULT 0,          -- the volume's, when this row was written
    PRIMARY KEY (volume_id, path)
) CLUSTERED;
CREATE INDEX volume_files_by_blob ON volume_files (blob_id);
CREATE INDEX volume_files_by_version ON volume_files (volume_id, version);

-- A blob never changes. It expires while no file has it: before its turn commits, and after its last file is gone.
CREATE TABLE blobs (
    id TEXT PRIMARY KEY,
    volume_id TEXT NOT NULL REFERENCES volumes ON DELETE CASCADE,
    expires BIGINT
) CLUSTERED;
CREATE INDEX blobs_by_volume ON blobs (volume_id);
CREATE INDEX blobs_by_expiry ON blobs (expires) WHERE expires IS NOT NULL;

CREATE TABLE blob_chunks (
    blob_id TEXT NOT NULL REFERENCES blobs ON DELETE CASCADE,
    position BIGINT NOT NULL,
    data BYTES NOT NULL,
    PRIMARY KEY (blob_id, position)
);
