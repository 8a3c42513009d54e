-- The business date of a run, as 2024-03-05, where it does not just follow from the clock.
-- A run that was asked for certain dates has the first and the last of them too.
ALTER TABLE job_runs
    ADD COLUMN IF NOT EXISTS day       text NOT NULL DEFAULT '',
    ADD COLUMN IF NOT EXISTS first_day text NOT NULL DEFAULT '',
    ADD COLUMN IF NOT EXISTS last_day  text NOT NULL DEFAULT '';
