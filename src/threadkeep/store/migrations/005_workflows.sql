CREATE TABLE workflow_runs (
    id TEXT PRIMARY KEY,
    workflow TEXT NOT NULL,
    owner TEXT NOT NULL,
    author TEXT NOT NULL,
    session TEXT,
    request_key TEXT,
    fingerprint TEXT,
    server TEXT,
    lease_until BIGINT,                         -- NULL once it has finished, and while it waits for an answer
    wakes BIGINT NOT NULL DEFAULT 0,
    updated BIGINT NOT NULL,
    state TEXT NOT NULL,
    files TEXT                                  -- attachments, until it first comes to rest
);
CREATE UNIQUE INDEX workflow_runs_by_key ON workflow_runs (request_key) WHERE request_key IS NOT NULL;
CREATE INDEX workflow_runs_by_owner ON workflow_runs (owner, workflow, id);
CREATE INDEX workflow_runs_by_lease ON workflow_runs (lease_until) WHERE lease_until IS NOT NULL;
CREATE INDEX workflow_runs_by_age ON workflow_runs (updated);

-- The runs of agent nodes, each written by the transaction that finishes it.
CREATE TABLE workflow_turns (
    run_id TEXT PRIMARY KEY,
    workflow_run_id TEXT NOT NULL REFERENCES workflow_runs ON DELETE CASCADE,
    conversation_id TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    node TEXT NOT NULL,
    question_id TEXT
) CLUSTERED;
CREATE INDEX workflow_turns_by_workflow_run ON workflow_turns (workflow_run_id);
CREATE INDEX workflow_turns_by_conversation ON workflow_turns (conversation_id);

-- A row for each direct chat, and for any other chat or thread in which a command changed something.
CREATE TABLE chats (
    owner TEXT PRIMARY KEY,
    session TEXT,
    model TEXT,
    direct_user TEXT,
    updated BIGINT NOT NULL
) CLUSTERED;

CREATE TABLE chat_moves (
    channel TEXT NOT NULL,
    id TEXT NOT NULL,
    first_id TEXT NOT NULL,
    PRIMARY KEY (channel, id)
) CLUSTERED;

-- The `identify` hook leads from a sender to a user. This leads back, for questions put to another person.
CREATE TABLE chat_people (
    channel TEXT NOT NULL,
    sender TEXT NOT NULL,
    user_id TEXT NOT NULL,
    group_names TEXT NOT NULL,
    updated BIGINT NOT NULL,
    person TEXT NOT NULL,
    PRIMARY KEY (channel, sender)
);
CREATE INDEX chat_people_by_user ON chat_people (user_id);
