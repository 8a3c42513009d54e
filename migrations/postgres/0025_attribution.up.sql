-- Who released a held batch, and why it had been held.
ALTER TABLE batches ADD COLUMN IF NOT EXISTS released_by text NOT NULL DEFAULT '';
ALTER TABLE batches ADD COLUMN IF NOT EXISTS held_because text NOT NULL DEFAULT '';
-- Where the actor is a token, its owner and its makers.
ALTER TABLE batches ADD COLUMN IF NOT EXISTS token_users text[] NOT NULL DEFAULT '{}';
ALTER TABLE audit ADD COLUMN IF NOT EXISTS token_users text[] NOT NULL DEFAULT '{}';
