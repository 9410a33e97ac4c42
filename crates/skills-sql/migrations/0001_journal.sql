-- Sessions and usage. Times are milliseconds since 1970, and `owner` is '' for no agent.

CREATE TABLE sessions (
    scope    TEXT NOT NULL,
    id       TEXT NOT NULL,
    revision BIGINT NOT NULL,
    last_at  BIGINT NOT NULL,
    PRIMARY KEY (scope, id)
) WITHOUT ROWID;

CREATE TABLE session_events (
    scope    TEXT NOT NULL,
    session  TEXT NOT NULL,
    position BIGINT NOT NULL,
    at       BIGINT NOT NULL,
    event    TEXT NOT NULL,
    PRIMARY KEY (scope, session, position)
) WITHOUT ROWID;

CREATE INDEX session_events_at ON session_events (at);

CREATE TABLE skill_usage (
    scope      TEXT NOT NULL,
    owner      TEXT NOT NULL,
    name       TEXT NOT NULL,
    first_seen BIGINT NOT NULL,
    uses       BIGINT NOT NULL,
    last_used  BIGINT,
    PRIMARY KEY (scope, owner, name)
) WITHOUT ROWID;

CREATE INDEX skill_usage_used ON skill_usage (scope, uses, first_seen, last_used) WHERE uses > 0;

CREATE TABLE daily_usage (
    scope TEXT NOT NULL,
    day   TEXT NOT NULL,
    uses  BIGINT NOT NULL,
    PRIMARY KEY (scope, day)
) WITHOUT ROWID;

-- Bytes, since PostgreSQL's text cannot hold a NUL.
CREATE TABLE snapshots (
    digest  TEXT NOT NULL PRIMARY KEY,
    kept_at BIGINT NOT NULL,
    content BYTEA NOT NULL
);

CREATE INDEX snapshots_kept_at ON snapshots (kept_at);
