-- What became of rejects. A reject is open until a published attempt has closed it.
CREATE TABLE IF NOT EXISTS closures (
    feed            LowCardinality(String),
    _attempt        UInt32 COMMENT 'closed the reject',
    _file           UInt32,
    _reject_attempt UInt32,
    _reject_row     UInt64,
    _origin_attempt UInt32,
    _origin_file    UInt32,
    id              String,
    line            UInt64,
    state           LowCardinality(String) COMMENT 'fixed, dismissed, superseded, or retried: a newer version is open',
    actor           String,
    note            String,
    corrected       Array(String) COMMENT 'the columns that a person changed',
    after           Map(String, String) COMMENT 'the corrected row with what its lookups found, masked',
    closed_at       DateTime('UTC')
)
ENGINE = MergeTree
PARTITION BY toYYYYMM(closed_at)
ORDER BY (feed, _attempt, _reject_attempt, _reject_row)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1
