-- What recall learns from, and how often it pushed each skill.

-- `identity` is the same for lessons that replace each other, and `skills` is JSON. `checksum` is
-- of the whole lesson: the sum of them tells a turn whether its cached index is out of date.
CREATE TABLE lessons (
    id       BIGSERIAL PRIMARY KEY,
    identity TEXT NOT NULL UNIQUE,
    checksum BIGINT NOT NULL,
    scope    TEXT NOT NULL,
    origin   TEXT NOT NULL,
    speaker  TEXT NOT NULL,
    session  TEXT,
    feedback BIGINT,
    skills   TEXT NOT NULL,
    words    TEXT NOT NULL
);

CREATE INDEX lessons_checksum ON lessons (checksum, id);

CREATE INDEX kept_prompts_lessons ON kept_prompts (id) WHERE teaches = 1;

CREATE TABLE skill_pushes (
    scope   TEXT NOT NULL,
    owner   TEXT NOT NULL,
    name    TEXT NOT NULL,
    pushes  BIGINT NOT NULL,
    last_at BIGINT NOT NULL,
    PRIMARY KEY (scope, owner, name)
) WITHOUT ROWID;
