-- A user who logs in by LDAP or OIDC has that as its source, and the subject by which it is known there for good.
ALTER TABLE users ADD COLUMN IF NOT EXISTS source text NOT NULL DEFAULT '';
ALTER TABLE users ADD COLUMN IF NOT EXISTS subject text NOT NULL DEFAULT '';
-- Its sessions and tokens work until then, unless the source confirms the user again. Null for a local user.
ALTER TABLE users ADD COLUMN IF NOT EXISTS confirmed_until timestamptz;
ALTER TABLE users ADD COLUMN IF NOT EXISTS refresh_token text NOT NULL DEFAULT '';
CREATE UNIQUE INDEX IF NOT EXISTS users_by_subject ON users (source, subject) WHERE source != '';
