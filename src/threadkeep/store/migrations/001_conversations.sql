-- Times are milliseconds on the database's clock. Ids begin with the time they were made, so they sort by it.

CREATE TABLE conversations (
    id TEXT PRIMARY KEY,
    owner TEXT NOT NULL,
    key_digest TEXT,
    title TEXT NOT NULL,
    head BIGINT NOT NULL DEFAULT 0,             -- the number of committed turns
    last_agent TEXT,
    asking TEXT,                                -- the question that the latest turn put
    model TEXT,
    binding TEXT,                               -- that model's harness and provider
    session_start BIGINT NOT NULL DEFAULT 0,    -- the turn at which the binding last changed
    updated BIGINT NOT NULL
) CLUSTERED;
CREATE UNIQUE INDEX conversations_by_key ON conversations (owner, key_digest) WHERE key_digest IS NOT NULL;
CREATE INDEX conversations_by_owner ON conversations (owner, updated, id);

-- Runs that have not finished. Only the first of a conversation can be running: that is its claim.
CREATE TABLE queue (
    conversation_id TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    position BIGINT NOT NULL,
    id TEXT NOT NULL UNIQUE,
    author TEXT NOT NULL,
    question_id TEXT,
    running BOOLEAN NOT NULL,
    cancelled BOOLEAN NOT NULL DEFAULT FALSE,
    watched BOOLEAN NOT NULL DEFAULT FALSE,     -- another server wants its events
    server TEXT NOT NULL,
    lease_until BIGINT NOT NULL,
    created BIGINT NOT NULL,
    heard TEXT,                                 -- the conversation's `asking` when the request arrived
    progress TEXT,
    request TEXT NOT NULL,
    PRIMARY KEY (conversation_id, position)
) CLUSTERED;
CREATE INDEX queue_by_author ON queue (author) WHERE running;

CREATE TABLE queue_tools (
    run_id TEXT NOT NULL REFERENCES queue (id) ON DELETE CASCADE,
    position BIGINT NOT NULL,
    data TEXT NOT NULL,
    PRIMARY KEY (run_id, position)
);

-- Finished runs. Those that ended or asked are the conversation's turns, and each is an exchange of its `history`.
CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    conversation_id TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    turn BIGINT NOT NULL,                       -- for a run that did not commit, the turn it would have been
    owner TEXT NOT NULL,
    author TEXT NOT NULL,
    status TEXT NOT NULL CHECK (status IN ('ended', 'asked', 'failed', 'unmatched')),
    agent TEXT,
    routed_by TEXT,
    model TEXT,
    error_code TEXT,
    input_tokens BIGINT NOT NULL,
    output_tokens BIGINT NOT NULL,
    cached_tokens BIGINT NOT NULL,
    cost DOUBLE PRECISION,
    duration_ms BIGINT,
    history TEXT,
    message TEXT NOT NULL,
    answer TEXT,                                -- or the text of the question
    details TEXT,                               -- the rest of the run's record
    steps TEXT                                  -- tool calls and results, for the agent that made them
);
CREATE INDEX runs_by_conversation ON runs (conversation_id, turn);
CREATE INDEX runs_by_history ON runs (conversation_id, history, turn) WHERE history IS NOT NULL;
CREATE INDEX runs_by_owner ON runs (owner, id);

-- What one turn's prompts added to a history other than the turn's own.
CREATE TABLE side_exchanges (
    conversation_id TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    history TEXT NOT NULL,
    turn BIGINT NOT NULL,
    agent TEXT NOT NULL,
    author TEXT NOT NULL,
    exchanges TEXT NOT NULL,
    PRIMARY KEY (conversation_id, history, turn)
);

-- An agent's own variables are named AGENT/NAME.
CREATE TABLE variables (
    conversation_id TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    name TEXT NOT NULL,
    since BIGINT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (conversation_id, name)
);

CREATE TABLE past_variables (
    conversation_id TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    name TEXT NOT NULL,
    since BIGINT NOT NULL,
    until BIGINT NOT NULL,                      -- the turn that replaced it
    value TEXT NOT NULL,
    PRIMARY KEY (conversation_id, name, since)
);

CREATE TABLE questions (
    id TEXT PRIMARY KEY,
    conversation_id TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    status TEXT NOT NULL CHECK (status IN ('open', 'answered', 'cancelled', 'replaced', 'expired')),
    agent TEXT NOT NULL,
    continuation TEXT NOT NULL,
    asked_by TEXT NOT NULL,
    recipient TEXT NOT NULL,
    expires BIGINT NOT NULL,
    attempted BIGINT NOT NULL DEFAULT 0,        -- when an answer last failed
    text TEXT NOT NULL,
    answer_schema TEXT NOT NULL,
    state TEXT                                  -- what resuming needs, until the question is closed
);
CREATE INDEX questions_by_conversation ON questions (conversation_id, status);
CREATE INDEX questions_by_recipient ON questions (recipient, id) WHERE status = 'open';
CREATE INDEX questions_by_expiry ON questions (expires) WHERE status = 'open';

CREATE TABLE idempotency_keys (
    digest TEXT PRIMARY KEY,                    -- of the user and the key
    conversation_id TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    run_id TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    expires BIGINT NOT NULL
) CLUSTERED;
CREATE INDEX idempotency_keys_by_conversation ON idempotency_keys (conversation_id);
CREATE INDEX idempotency_keys_by_expiry ON idempotency_keys (expires);

-- The events of streamed runs, in batches, kept for some minutes so that a stream can resume on any server.
CREATE TABLE run_events (
    run_id TEXT NOT NULL,
    last_id BIGINT NOT NULL,
    conversation_id TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    expires BIGINT NOT NULL,
    events TEXT NOT NULL,
    PRIMARY KEY (run_id, last_id)
);
CREATE INDEX run_events_by_conversation ON run_events (conversation_id);
CREATE INDEX run_events_by_expiry ON run_events (expires);

CREATE TABLE attachments (
    conversation_id TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    digest TEXT NOT NULL,
    data BYTES NOT NULL,
    PRIMARY KEY (conversation_id, digest)
);
