CREATE TABLE users (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    group_names TEXT NOT NULL,
    roles TEXT NOT NULL
);

CREATE TABLE tokens (
    digest TEXT PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL CHECK (kind IN ('bearer', 'link', 'session')),
    user_id TEXT NOT NULL,
    unlisted_user TEXT,                         -- who signed on, when they are not in `users`
    expires BIGINT
);
CREATE INDEX tokens_by_user ON tokens (user_id);
CREATE INDEX tokens_by_expiry ON tokens (expires) WHERE expires IS NOT NULL;
