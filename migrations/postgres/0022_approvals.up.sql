-- A change that waits for a second person, and what became of it.
CREATE TABLE IF NOT EXISTS approvals (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    feed         text  NOT NULL,
    action       text  NOT NULL,
    scope        jsonb,
    effect       jsonb NOT NULL, -- what the approver is shown
    requested_by text  NOT NULL,
    requested_at timestamptz NOT NULL DEFAULT now(),
    expires_at   timestamptz NOT NULL,
    state        text NOT NULL DEFAULT 'pending',
    decided_by   text NOT NULL DEFAULT '',
    decided_at   timestamptz,
    note         text NOT NULL DEFAULT '',
    batches      bigint[] NOT NULL DEFAULT '{}',
    -- These may hold clear values. They are encrypted, and kept only while the request is pending.
    arguments    bytea,
    file         bytea
);
