-- What is learned from other agents' transcripts, and how many of recall's pointers were ignored.

ALTER TABLE skill_pushes ADD COLUMN ignored BIGINT NOT NULL DEFAULT 0;

-- Apart from `skill_usage`, so that they can be erased. Finding one again gives the same `identity`.
CREATE TABLE past_uses (
    identity        TEXT NOT NULL PRIMARY KEY,
    scope           TEXT NOT NULL,
    owner           TEXT NOT NULL,
    name            TEXT NOT NULL,
    at              BIGINT NOT NULL,
    follows_pointer BIGINT NOT NULL
) WITHOUT ROWID;

CREATE INDEX past_uses_by_skill ON past_uses (scope, owner, name, at, follows_pointer);

-- Which rows of `feedback` came from a transcript, and from which turn.
CREATE TABLE past_corrections (
    turn     TEXT NOT NULL PRIMARY KEY,
    scope    TEXT NOT NULL,
    feedback BIGINT NOT NULL
) WITHOUT ROWID;

-- How far each transcript was read. `identity` is a digest, and `place` holds no text of it.
CREATE TABLE bookmarks (
    identity TEXT NOT NULL PRIMARY KEY,
    place    TEXT NOT NULL,
    at       BIGINT NOT NULL
) WITHOUT ROWID;

-- Digests of the hosts and projects whose transcripts the user lets the dream read.
CREATE TABLE allowed_sources (
    identity TEXT NOT NULL PRIMARY KEY
) WITHOUT ROWID;
