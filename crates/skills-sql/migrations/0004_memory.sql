-- What is remembered about each speaker. `identity` is the same for facts that count as one.

CREATE TABLE memory_facts (
    id       BIGSERIAL PRIMARY KEY,
    speaker  TEXT NOT NULL,
    identity TEXT NOT NULL,
    kind     TEXT NOT NULL,
    day      TEXT,
    fact     TEXT NOT NULL,
    added_at BIGINT NOT NULL,
    UNIQUE (speaker, identity)
);
