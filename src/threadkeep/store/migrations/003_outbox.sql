-- What must be told to a workflow or a chat now that a run has finished.
CREATE TABLE outbox (
    position SERIAL_KEY,
    conversation_id TEXT REFERENCES conversations ON DELETE CASCADE,
    run_id TEXT,
    topic TEXT NOT NULL,
    lane TEXT NOT NULL,
    data TEXT NOT NULL
);
CREATE INDEX outbox_by_conversation ON outbox (conversation_id);
