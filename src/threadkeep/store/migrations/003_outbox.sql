-- What must be said in a chat, and what came from one and cannot enter the run queue yet.
CREATE TABLE outbox (
    position SERIAL_KEY,
    conversation_id TEXT REFERENCES conversations ON DELETE CASCADE,
    author TEXT NOT NULL,
    topic TEXT NOT NULL,
    lane TEXT NOT NULL,
    created BIGINT NOT NULL,
    data TEXT NOT NULL
);
CREATE INDEX outbox_by_lane ON outbox (topic, lane, position);
CREATE INDEX outbox_by_conversation ON outbox (conversation_id);

-- The events that the outbox has had an entry for. One that went straight to the run queue has an idempotency key.
CREATE TABLE outbox_events (
    digest TEXT PRIMARY KEY,
    created BIGINT NOT NULL
) CLUSTERED;
CREATE INDEX outbox_events_by_age ON outbox_events (created);

CREATE TABLE leases (
    name TEXT PRIMARY KEY,
    server TEXT NOT NULL,
    lease_until BIGINT NOT NULL
) CLUSTERED;
