package service

import (
	"cmp"
	"strconv"
)

// A page has defaultLimit items unless more are asked for, up to MaxLimit.
const (
	defaultLimit = 1000
	MaxLimit     = 100_000
)

// Page picks a part of a list, or all of it as a file.
type Page struct {
	Limit  int    `query:"limit" minimum:"0" maximum:"100000" doc:"The most items that a page has. The default is 1,000, and 100,000 for a KPI."`
	Cursor string `query:"cursor" doc:"The \"next\" of the page before."`
	Format string `query:"format" enum:"json,csv,xlsx" doc:"csv and xlsx give the whole list as a file."`
}

// Paging lets code reach the Page of any query.
func (p *Page) Paging() *Page { return p }

// Whole tells whether a file is asked for.
func (p *Page) Whole() bool { return p.Format != "" && p.Format != "json" }

func (p *Page) size() int { return min(cmp.Or(max(0, p.Limit), defaultLimit), MaxLimit) }

// number reads a cursor that is an offset or an id.
func (p *Page) number() (int64, error) {
	n, err := strconv.ParseInt(cmp.Or(p.Cursor, "0"), 10, 64)
	if err != nil || n < 0 {
		return 0, invalid("cursor", "request.cursor_invalid")
	}
	return n, nil
}

// List is one page.
type List[T any] struct {
	Data []T     `json:"data" nullable:"false"`
	Next *string `json:"next" doc:"The cursor of the next page, or null on the last."`
}

// pageOf cuts a page out of a whole list.
func pageOf[T any](all []T, page *Page) (*List[T], error) {
	offset, err := page.number()
	if err != nil {
		return nil, err
	}
	return fetched(all[min(int(offset), len(all)):], page, func(T) int64 { return offset + int64(page.size()) }), nil
}

// fetched makes a page of items that were fetched with one to spare. The cursor is made of the last that it keeps.
func fetched[T any](items []T, page *Page, cursor func(last T) int64) *List[T] {
	list := &List[T]{Data: append([]T{}, items[:min(len(items), page.size())]...)}
	if len(items) > page.size() {
		list.Next = new(strconv.FormatInt(cursor(items[page.size()-1]), 10))
	}
	return list
}

// Named is a query for the list that belongs to one named thing.
type Named struct {
	Name string `path:"name"`
	Page
}

// Numbered is a query for the list that belongs to one numbered thing.
type Numbered struct {
	ID int64 `path:"id"`
	Page
}
