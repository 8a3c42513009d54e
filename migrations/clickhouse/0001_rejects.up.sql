-- ODS_ERR. A row counts only while the attempts that read it and that wrote it are both published.
CREATE TABLE IF NOT EXISTS rejects (
    feed            LowCardinality(String),
    _attempt        UInt32 COMMENT 'wrote this version of the reject',
    _file           UInt32,
    _row            UInt64,
    _origin_attempt UInt32 COMMENT 'first read the row',
    _origin_file    UInt32,
    _origin_row     UInt64,
    id              String,
    batch           UInt64,
    source          LowCardinality(String),
    line            UInt64,
    class           LowCardinality(String),
    problems        Array(Tuple(column String, rule String, message String)),
    received        Map(String, String) COMMENT 'clear values; masked when read',
    found           Map(String, String) COMMENT 'what the lookups found',
    masks           Map(String, String) COMMENT 'the masked form of each received value that has one',
    row_time        Nullable(DateTime64(6, 'UTC')),
    _key            UInt128 COMMENT 'the hash of its key, or 0',
    _masked_hash    Nullable(UInt64) COMMENT 'the row hash of a row from DW, whose received values are masked already',
    loaded_at       DateTime('UTC') COMMENT 'when the row was first read',
    INDEX by_attempt _attempt TYPE minmax GRANULARITY 1
)
ENGINE = MergeTree
PARTITION BY toYYYYMM(loaded_at)
ORDER BY (feed, _attempt, _row)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1
