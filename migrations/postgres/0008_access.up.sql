CREATE TABLE IF NOT EXISTS users (
    name       text PRIMARY KEY,
    password   text  NOT NULL, -- argon2id
    rights     jsonb NOT NULL,
    disabled   boolean NOT NULL,
    created_by text  NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE IF NOT EXISTS sessions (
    hash       text PRIMARY KEY, -- SHA-256 of the cookie
    owner      text NOT NULL REFERENCES users,
    expires_at timestamptz NOT NULL
);

CREATE TABLE IF NOT EXISTS audit (
    id      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at      timestamptz NOT NULL DEFAULT now(),
    actor   text NOT NULL,
    address text NOT NULL,
    action  text NOT NULL,
    subject text NOT NULL,
    detail  text NOT NULL
);
CREATE OR REPLACE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'the audit trail can only be added to';
END $$;
DROP TRIGGER IF EXISTS append_only ON audit;
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON audit FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

-- Each text that a project file has had when it was saved through the API or the console.
CREATE TABLE IF NOT EXISTS file_versions (
    id    bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    path  text NOT NULL,
    text  text, -- null once it is removed
    actor text NOT NULL,
    at    timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX IF NOT EXISTS file_versions_by_path ON file_versions (path, id);
CREATE INDEX IF NOT EXISTS kpi_tests_by_test ON kpi_tests (kpi, test, id);

-- The last batch whose rejects are purged.
ALTER TABLE feeds ADD COLUMN IF NOT EXISTS purged_through bigint NOT NULL DEFAULT 0;
