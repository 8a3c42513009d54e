package warehouse

import (
	"context"
	"maps"
	"time"
)

// Settings are ClickHouse settings by name.
type Settings map[string]string

// pinned are the settings whose server defaults would lose, double or alter rows, or use memory without bound, or waste time.
func pinned(zone *time.Location) Settings {
	return Settings{
		"async_insert":                       "0",
		"insert_deduplicate":                 "0",
		"deduplicate_insert":                 "disable",
		"deduplicate_insert_select":          "disable",
		"join_use_nulls":                     "1",
		"enable_analyzer":                    "1",
		"session_timezone":                   zone.String(),
		"max_partitions_per_insert_block":    "0",
		"max_bytes_before_external_group_by": "800000000",
		"max_bytes_before_external_sort":     "500000000",
		"max_query_size":                     "16777216",
		"max_ast_elements":                   "2000000",
		"max_expanded_ast_elements":          "5000000",
		"use_query_cache":                    "0",
		"use_query_condition_cache":          "0",
		"send_profile_events":                "0",
		// Older servers have other defaults, under which an expression would give other values.
		"precise_float_parsing":         "1",
		"cast_string_to_date_time_mode": "best_effort",
		"use_variant_as_common_type":    "1",
		// A day before 1970 or after 2149 would silently become another.
		"date_time_overflow_behavior":                    "throw",
		"enable_extended_results_for_datetime_functions": "1",
		// Compiling a batch's statements takes longer than it saves, and so does handing each read to another thread.
		"compile_expressions":           "0",
		"compile_aggregate_expressions": "0",
		"local_filesystem_read_method":  "pread",
	}
}

type settingsKey struct{}

// With adds settings to the statements that run under the returned context.
func With(ctx context.Context, settings Settings) context.Context {
	merged := Settings{}
	maps.Copy(merged, settingsOf(ctx))
	maps.Copy(merged, settings)
	return context.WithValue(ctx, settingsKey{}, merged)
}

func settingsOf(ctx context.Context) Settings {
	settings, _ := ctx.Value(settingsKey{}).(Settings)
	return settings
}

// Tagged marks the statements that run under the returned context, so that Kill can find them.
func Tagged(ctx context.Context, tag string) context.Context {
	return With(ctx, Settings{"log_comment": tag})
}
