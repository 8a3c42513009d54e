-- The users who made a token through the console or the API, themselves or by a token of theirs. It ends with each of them.
ALTER TABLE tokens ADD COLUMN IF NOT EXISTS makers text[] NOT NULL DEFAULT '{}';
-- The token that made it, the one that made that, and so on. It is revoked with each of them.
ALTER TABLE tokens ADD COLUMN IF NOT EXISTS ancestors bigint[] NOT NULL DEFAULT '{}';

-- created_by may as well be an account of the operating system. Only the server writes "create token" in the trail.
UPDATE tokens SET makers = ARRAY[created_by] WHERE created_by IN (SELECT name FROM users) AND EXISTS (
    SELECT FROM audit WHERE action = 'create token' AND actor = created_by AND at BETWEEN created_at - interval '1 minute' AND created_at);
DO $$
DECLARE
    made record;
BEGIN
    FOR made IN SELECT id, created_by FROM tokens WHERE starts_with(created_by, 'token ') ORDER BY id LOOP
        UPDATE tokens SET makers = ARRAY(
            SELECT DISTINCT maker FROM tokens parent, unnest(parent.makers || parent.owner) AS maker
            WHERE parent.id < made.id AND 'token ' || parent.name = made.created_by AND maker != ''
        ), ancestors = ARRAY(
            SELECT DISTINCT ancestor FROM tokens parent, unnest(parent.ancestors || parent.id::bigint) AS ancestor
            WHERE parent.id < made.id AND 'token ' || parent.name = made.created_by
        ) WHERE id = made.id;
    END LOOP;
END $$;

-- The first token keeps a name that several had. Nobody can choose a name with a "#".
UPDATE tokens SET name = name || '#' || id WHERE id NOT IN (SELECT min(id) FROM tokens GROUP BY name);
CREATE UNIQUE INDEX IF NOT EXISTS tokens_by_name ON tokens (name);
