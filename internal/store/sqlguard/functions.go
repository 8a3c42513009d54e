package sqlguard

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// The lists name the functions that work on their arguments alone, or on the clock and chance, with their aliases.
// One that a later ClickHouse adds is refused until it is listed. A test names those of the engine that await a decision.
var (
	//go:embed functions/scalar.txt
	scalars string
	//go:embed functions/aggregate.txt
	aggregates string
	// A higher-order function takes another as its first argument, which may be a bare name.
	//go:embed functions/higher_order.txt
	higherOrders string

	isScalar, isAggregate, isHigherOrder = setOf(scalars), setOf(aggregates), setOf(higherOrders)

	// isGenerator knows the table functions that make rows from nothing.
	isGenerator = setOf("numbers numbers_mt zeros zeros_mt generate_series generateSeries values SQLStandardValues null")

	combinator = regexp.MustCompile(`(If|Array|Map|Tuple|SimpleState|State|Merge|ForEach|Distinct|OrDefault|OrNull|Resample|ArgMin|ArgMax)$`)
)

// setOf ignores case, as ClickHouse does for many functions.
func setOf(names string) func(name string) bool {
	sorted := sync.OnceValue(func() []string { return slices.Sorted(strings.FieldsSeq(strings.ToLower(names))) })
	return func(name string) bool {
		_, found := slices.BinarySearch(sorted(), strings.ToLower(name))
		return found
	}
}

func isListed(function string) bool {
	if isScalar(function) || isHigherOrder(function) {
		return true
	}
	for !isAggregate(function) {
		suffix := combinator.FindString(function)
		if suffix == "" {
			return false
		}
		function = strings.TrimSuffix(function, suffix)
	}
	return true
}

func listed() []string { return strings.Fields(scalars + aggregates + higherOrders) }
