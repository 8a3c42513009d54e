-- A report's run for one business date. Its copies were right as of these marks of its feeds.
CREATE TABLE IF NOT EXISTS report_runs (
    report   text NOT NULL,
    day      text NOT NULL,
    for_each text NOT NULL,
    -- The last day that any of its sections reads.
    last_day text NOT NULL,
    marks    jsonb NOT NULL,
    -- Identifies the masks under which its figures were read.
    masks    text NOT NULL,
    -- Set while somebody is still to get a copy.
    owed     boolean NOT NULL,
    -- Why the last try to send has failed, if it has.
    failure  text NOT NULL,
    made_at  timestamptz NOT NULL,
    tried_at timestamptz NOT NULL,
    PRIMARY KEY (report, day)
);

CREATE TABLE IF NOT EXISTS report_copies (
    report       text NOT NULL,
    day          text NOT NULL,
    organisation text NOT NULL,
    -- The values whose rows it has.
    members      text[],
    revision     integer NOT NULL,
    made_at      timestamptz NOT NULL,
    incomplete   boolean NOT NULL,
    -- Null once a later mask has had them deleted.
    figures      json,
    sent_to      text[] NOT NULL DEFAULT '{}',
    PRIMARY KEY (report, day, organisation, revision),
    FOREIGN KEY (report, day) REFERENCES report_runs ON DELETE CASCADE
);
