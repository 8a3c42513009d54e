(`id` Int64 CODEC(T64, LZ4), `day` Date32 CODEC(T64, LZ4), `amount` Nullable(Decimal(18, 2)) CODEC(T64, LZ4), `card` Nullable(String), _attempt UInt32, _file UInt32, _row UInt64 CODEC(T64, LZ4), INDEX by_attempt _attempt TYPE minmax GRANULARITY 1)
			ENGINE = MergeTree PARTITION BY toYYYYMM(`day`) ORDER BY (`day`) SETTINGS allow_nullable_key = 1, min_columns_to_activate_adaptive_write_buffer = 32, fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1;

(_key UInt128 CODEC(NONE), _hash UInt64 CODEC(NONE), _time Date32 CODEC(T64, LZ4), _attempt UInt32, _file UInt32, _row UInt64 CODEC(T64, LZ4),
			_origin_attempt UInt32, _origin_file UInt32, _origin_row UInt64, INDEX by_attempt _attempt TYPE minmax GRANULARITY 1)
			ENGINE = MergeTree ORDER BY toUInt64(_key) SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1;

(_time Date32, _attempt UInt32, _row UInt64, _by_attempt UInt32, _by_file UInt32,
			INDEX by_attempt _by_attempt TYPE minmax GRANULARITY 1)
			ENGINE = MergeTree PARTITION BY toYYYYMM(_time) ORDER BY (_time, _attempt, _row) SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1;

CREATE OR REPLACE VIEW `p`.`f` DEFINER = CURRENT_USER SQL SECURITY DEFINER AS (SELECT `id`, `day`, `amount`, `card` FROM `p_dw`.`f` AS _live WHERE _attempt BETWEEN 0 AND 9) COMMENT 'mark 9, 552f56063749';

CREATE OR REPLACE VIEW `p`.`f` DEFINER = CURRENT_USER SQL SECURITY DEFINER AS (SELECT `id`, `day`, `amount`, `card` FROM `p_dw`.`f` AS _live GLOBAL LEFT ANTI JOIN (SELECT _time AS _dead_time, _attempt AS _dead_attempt, _row AS _dead_row FROM (SELECT _time, _attempt, _row, _by_attempt, _by_file FROM `p_dw`.`f@tombstones` WHERE _by_attempt BETWEEN 2 AND 9 AND _by_attempt NOT IN (3, 5) AND NOT ((_by_attempt, _by_file) IN [(6, 1)]))) AS _dead
			ON `day` = _dead_time AND _attempt = _dead_attempt AND _row = _dead_row WHERE _attempt BETWEEN 2 AND 9 AND _attempt NOT IN (3, 5) AND NOT ((_attempt, _file) IN [(6, 1)]) AND NOT (toYYYYMM(`day`) IN (202401) AND _attempt <= 8)) COMMENT 'mark 9, bccae309a912';
