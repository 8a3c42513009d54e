// Package daymodel says in the plainest way what DW must hold of a dated feed, for tests to compare it with.
package daymodel

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
)

// Mode is a way of loading.
type Mode string

// The modes.
const (
	Append    Mode = "append"
	Merge     Mode = "merge"
	Versioned Mode = "versioned"
	Sync      Mode = "sync"
	Replace   Mode = "replace"
	History   Mode = "history"
	Changes   Mode = "changes"
)

// Row is one line of a file. Its Amount is also its version, and an amount of Deleted marks an end.
type Row struct {
	Key, Amount int
	Rejected    bool
}

// Deleted is the amount of a row that ends its key.
const Deleted = -1

// File is one revision of one branch's day.
type File struct {
	Day      int
	Branch   string
	Revision int
	Rows     []Row
}

// Random makes a file in which each of some keys may be, even twice, with one of a few amounts.
func Random(random *rand.Rand, mode Mode, days, keys int, branches ...string) File {
	f := File{Day: 1 + random.IntN(days), Branch: branches[random.IntN(len(branches))], Revision: []int{0, 0, 1, 2, 10}[random.IntN(5)]}
	for range random.IntN(keys + 2) {
		row := Row{Key: 1 + random.IntN(keys), Amount: 1 + random.IntN(2)}
		// What a sync keeps in place of a rejected row depends on who came first.
		row.Rejected = mode != Sync && random.IntN(6) == 0
		if mode == Changes && !row.Rejected && random.IntN(5) == 0 {
			row.Amount = Deleted
		}
		f.Rows = append(f.Rows, row)
	}
	return f
}

// Fact is a row of DW. Only a version has days, and To is 0 while it is open.
type Fact struct {
	Key, Amount int
	Branch      string
	From, To    int
}

// Facts gives the rows that some files come to, in whatever order they came.
func Facts(mode Mode, files []File) (facts []Fact) {
	files = standing(mode, files)
	if mode == History || mode == Changes {
		return Sorted(history(mode, files))
	}
	winners := map[int]Fact{}
	for _, f := range files {
		for _, row := range f.Rows {
			fact := Fact{Key: row.Key, Amount: row.Amount, Branch: f.Branch}
			switch {
			case row.Rejected:
			case mode == Append || mode == Replace:
				facts = append(facts, fact)
			case mode == Sync:
				winners[row.Key] = fact
			case mode == Merge || row.Amount >= winners[row.Key].Amount:
				winners[row.Key] = Fact{Key: row.Key, Amount: row.Amount}
			}
		}
	}
	return Sorted(slices.AppendSeq(facts, maps.Values(winners)))
}

// Sorted puts facts in one order.
func Sorted(facts []Fact) []Fact {
	slices.SortFunc(facts, func(a, b Fact) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	return facts
}

// standing keeps the files that count, by day and branch.
func standing(mode Mode, files []File) []File {
	kept := slices.DeleteFunc(slices.Clone(files), func(f File) bool {
		return slices.ContainsFunc(files, func(other File) bool {
			return other.Branch == f.Branch && (other.Day == f.Day && other.Revision > f.Revision || other.Day > f.Day && (mode == Sync || mode == Replace))
		})
	})
	slices.SortFunc(kept, func(a, b File) int { return cmp.Or(cmp.Compare(a.Day, b.Day), cmp.Compare(a.Branch, b.Branch)) })
	return kept
}

// history goes through the days in order, and keeps what holds at the end of each.
func history(mode Mode, files []File) (facts []Fact) {
	open := map[int]Fact{}
	for at := 0; at < len(files); {
		day, now, given := files[at].Day, maps.Clone(open), map[int]Fact{}
		for ; at < len(files) && files[at].Day == day; at++ {
			f, said, rejected := files[at], map[int]int{}, map[int]bool{}
			for _, row := range f.Rows {
				if row.Rejected {
					rejected[row.Key] = true
				} else {
					said[row.Key] = row.Amount
				}
			}
			maps.DeleteFunc(now, func(key int, fact Fact) bool {
				return fact.Branch == f.Branch && (said[key] == Deleted || mode == History && !rejected[key])
			})
			for key, amount := range said {
				if amount != Deleted {
					given[key] = Fact{Key: key, Amount: amount, Branch: f.Branch, From: day}
				}
			}
		}
		maps.Copy(now, given)
		for key, old := range open {
			if now[key].Amount == old.Amount && now[key].Branch == old.Branch {
				now[key] = old
			} else {
				old.To = day - 1
				facts = append(facts, old)
			}
		}
		open = now
	}
	return slices.AppendSeq(facts, maps.Values(open))
}
