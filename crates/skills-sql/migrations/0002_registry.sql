-- Written skills, proposals, history, agents, groups and links. Every long text here is JSON.

CREATE TABLE registry_records (
    scope TEXT NOT NULL,
    fact  TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (scope, fact)
);

-- At most one row, which tells a host in one read that its copy of the records is out of date.
CREATE TABLE registry_revision (
    id       BIGINT NOT NULL PRIMARY KEY,
    revision BIGINT NOT NULL
);

-- `plan` can be large, and comes last so that a listing does not read through it.
CREATE TABLE registry_log (
    id     BIGSERIAL PRIMARY KEY,
    scope  TEXT NOT NULL,
    status TEXT NOT NULL,
    remark TEXT,
    head   TEXT NOT NULL,
    plan   TEXT NOT NULL
);

CREATE INDEX registry_log_status ON registry_log (status, scope);
