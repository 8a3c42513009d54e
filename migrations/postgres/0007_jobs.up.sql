-- When each job is due next. Only the holder of the job's lock moves it.
CREATE TABLE IF NOT EXISTS job_schedules (
    job      text PRIMARY KEY,
    schedule text NOT NULL DEFAULT '', -- what `due` was worked out from
    due      timestamptz,
    paused   boolean NOT NULL DEFAULT false
);

CREATE TABLE IF NOT EXISTS job_runs (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    job        text NOT NULL,
    slot       timestamptz, -- null for a run that was asked for
    actor      text NOT NULL,
    status     text NOT NULL,
    reason     text NOT NULL DEFAULT '',
    parent     bigint NOT NULL DEFAULT 0,
    kills      integer NOT NULL DEFAULT 0,
    cancelling boolean NOT NULL DEFAULT false,
    started_at timestamptz NOT NULL,
    ended_at   timestamptz,
    UNIQUE (job, slot)
);
CREATE INDEX IF NOT EXISTS job_runs_by_job ON job_runs (job, id);
CREATE INDEX IF NOT EXISTS job_runs_open ON job_runs (job) WHERE ended_at IS NULL;

CREATE TABLE IF NOT EXISTS job_tasks (
    run        bigint NOT NULL REFERENCES job_runs ON DELETE CASCADE,
    name       text NOT NULL,
    position   integer NOT NULL,
    status     text NOT NULL,
    tries      integer NOT NULL,
    started_at timestamptz,
    ended_at   timestamptz,
    result     jsonb NOT NULL,
    detail     text NOT NULL,
    PRIMARY KEY (run, name)
);

CREATE TABLE IF NOT EXISTS job_logs (
    id      bigint GENERATED ALWAYS AS IDENTITY,
    run     bigint NOT NULL REFERENCES job_runs ON DELETE CASCADE,
    task    text NOT NULL,
    at      timestamptz NOT NULL,
    message text NOT NULL,
    PRIMARY KEY (run, id)
);

-- What a server keeps failing at, outside any batch or job.
CREATE TABLE IF NOT EXISTS troubles (
    what  text PRIMARY KEY,
    error text NOT NULL,
    since timestamptz NOT NULL
);

-- What each channel has been told, and has had no recovery notice for.
CREATE TABLE IF NOT EXISTS notices (
    channel  text NOT NULL,
    key      text NOT NULL,
    occasion text NOT NULL,
    subject  text NOT NULL,
    state    text NOT NULL,
    PRIMARY KEY (channel, key)
);

CREATE INDEX IF NOT EXISTS batches_by_start ON batches (started_at);
