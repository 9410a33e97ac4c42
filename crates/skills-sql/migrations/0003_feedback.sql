-- Feedback, kept prompts, summaries and the dream. People's words are redacted before they get here.

-- `exchange` and `skills` are JSON. `asker` is the exchange's speaker, for erasing them.
CREATE TABLE feedback (
    id       BIGSERIAL PRIMARY KEY,
    scope    TEXT NOT NULL,
    session  TEXT NOT NULL,
    speaker  TEXT NOT NULL,
    role     TEXT NOT NULL,
    kind     TEXT NOT NULL,
    words    TEXT NOT NULL,
    asker    TEXT,
    exchange TEXT,
    skills   TEXT NOT NULL,
    at       BIGINT NOT NULL
);

CREATE INDEX feedback_by_scope ON feedback (scope, id);

CREATE TABLE latest_exchanges (
    scope    TEXT NOT NULL,
    session  TEXT NOT NULL,
    speaker  TEXT NOT NULL,
    exchange TEXT NOT NULL,
    at       BIGINT NOT NULL,
    PRIMARY KEY (scope, session)
);

CREATE INDEX latest_exchanges_by_age ON latest_exchanges (at);

-- `scope` is the skill's, and `session_scope` that of the session that the prompt came from.
CREATE TABLE kept_prompts (
    id            BIGSERIAL PRIMARY KEY,
    scope         TEXT NOT NULL,
    owner         TEXT NOT NULL,
    name          TEXT NOT NULL,
    words         TEXT NOT NULL,
    teaches       BIGINT NOT NULL,
    session_scope TEXT NOT NULL,
    session       TEXT NOT NULL,
    speaker       TEXT NOT NULL
);

CREATE INDEX kept_prompts_by_skill ON kept_prompts (scope, owner, name);
CREATE INDEX kept_prompts_teaching ON kept_prompts (scope, teaches);

-- `position` counts up within one skill.
CREATE TABLE summaries (
    scope    TEXT NOT NULL,
    owner    TEXT NOT NULL,
    name     TEXT NOT NULL,
    digest   TEXT NOT NULL,
    position BIGINT NOT NULL,
    summary  TEXT NOT NULL,
    PRIMARY KEY (scope, owner, name, digest)
) WITHOUT ROWID;

-- A topic without `failed_at` is settled.
CREATE TABLE dream_topics (
    scope     TEXT NOT NULL,
    topic     TEXT NOT NULL,
    failed_at BIGINT,
    PRIMARY KEY (scope, topic)
) WITHOUT ROWID;

CREATE INDEX dream_topics_failed ON dream_topics (failed_at) WHERE failed_at IS NOT NULL;

CREATE TABLE dream_leases (
    scope   TEXT NOT NULL PRIMARY KEY,
    holder  TEXT NOT NULL,
    ends_at BIGINT NOT NULL
) WITHOUT ROWID;
