package service

import (
	"cmp"
	"context"
	"errors"
	"golang.org/x/text/language"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/operate/approval"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers/rejects"
)

// Replay picks open rejects to try again as they are. Without a field it picks all.
type Replay struct {
	IDs   []string `json:"ids,omitempty" maxItems:"1000"`
	Batch int64    `json:"batch,omitempty"`
	Class string   `json:"class,omitempty"`
}

func (a Rejects) filterOf(r Replay) rejects.Filter {
	return rejects.Filter{IDs: r.IDs, Batch: r.Batch, Class: r.Class, Scope: a.r.Who.Scope}
}

// Replay takes rejects through the whole path again.
func (a Rejects) Replay(ctx context.Context, name string, r Replay) (*List[Batch], error) {
	feed, err := a.r.feed(access.Operator, name)
	if err != nil {
		return nil, err
	}
	return a.r.Batches.making(ctx, "replay", name, described(r), func(ctx context.Context) ([]*control.Batch, error) {
		return a.r.app.Loader.Replay(ctx, feed, a.filterOf(r), "")
	})
}

// Fix replays one reject with some of its cells changed. The reject's history has the values; the trail has only their names.
func (a Rejects) Fix(ctx context.Context, name, id string, version uint32, cells map[string]string) (*List[Batch], error) {
	feed, err := a.r.feed(access.Operator, name)
	if err != nil {
		return nil, err
	}
	if err := a.r.Approvals.divert(ctx, approval.Action{Name: approval.Fix, Feed: name, IDs: []string{id}, Version: version, Cells: cells}); err != nil {
		return nil, err
	}
	return a.r.Batches.making(ctx, "fix reject", name+" "+id, strings.Join(slices.Sorted(maps.Keys(cells)), ", "), func(ctx context.Context) ([]*control.Batch, error) {
		return a.r.app.Loader.Fix(ctx, feed, a.filterOf(Replay{}), id, version, cells)
	})
}

// Worksheet writes the open rejects that a search finds in one feed, as a file to be corrected and sent to ReplayFile.
func (a Rejects) Worksheet(ctx context.Context, q *RejectQuery, lang language.Tag, out io.Writer) error {
	if _, err := a.r.feed(access.Regulator, q.Feed); err != nil {
		return err
	}
	q.State, q.Unmask = "", false
	s, err := a.search(ctx, "export worksheet", q)
	if err != nil {
		return err
	}
	return export.WithFile("rejects."+cmp.Or(q.Format, "xlsx"), func(path string) error {
		err := a.r.query(ctx, true, func(ctx context.Context) error {
			files, err := a.r.app.Loader.Rejects.Export(ctx, s.feeds[0], s.filter, rejects.Export{Path: path, Language: lang})
			if err != nil || files[0].Rows > 0 || s.filter.Batch != 0 {
				return err
			}
			held, err := a.r.app.Loader.Rejects.HeldNotices(ctx, s.feeds[0], s.filter)
			if held != nil { // an empty file could not say why it is
				return Refused{message.Plain(strings.Join(held, " "))}
			}
			return err
		})
		if err != nil {
			return err
		}
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		_, err = io.Copy(out, file)
		return errors.Join(err, file.Close())
	})
}

// longestName is what a file system is sure to take, in bytes.
const longestName = 200

// ReplayFile replays a corrected worksheet. The file's name says whether it is csv or xlsx, and messages call it so.
func (a Rejects) ReplayFile(ctx context.Context, name, file string, content io.Reader) (batches *List[Batch], err error) {
	feed, err := a.r.feed(access.Operator, name)
	if err != nil {
		return nil, err
	}
	format := export.FormatOf(file)
	if format != "csv" && format != "xlsx" {
		return nil, invalid("format", "request.worksheet_format_invalid")
	} else if len(file) > longestName || !utf8.ValidString(file) || strings.ContainsAny(file, "/\x00") {
		file = "worksheet." + format
	}
	err = withUpload(file, content, func(path string) (err error) {
		if err := a.r.Approvals.divert(ctx, approval.Action{Name: approval.Worksheet, Feed: name, File: file, From: path}); err != nil {
			return err
		}
		batches, err = a.r.Batches.making(ctx, "replay worksheet", name, "", func(ctx context.Context) ([]*control.Batch, error) {
			return a.r.app.Loader.Replay(ctx, feed, a.filterOf(Replay{}), path)
		})
		return err
	})
	return batches, err
}

// Dismissal closes open rejects as rows that will not be loaded. It needs ids, a batch or a class.
type Dismissal struct {
	Replay
	Note string `json:"note,omitempty" maxLength:"1000"`
}

// Dismiss makes a batch of no rows, which can be undone.
func (a Rejects) Dismiss(ctx context.Context, name string, d Dismissal) (*List[Batch], error) {
	feed, err := a.r.feed(access.Operator, name)
	if err != nil {
		return nil, err
	} else if len(d.IDs) == 0 && d.Batch == 0 && d.Class == "" {
		return nil, invalid("ids", "request.dismiss_which")
	}
	if err := a.r.Approvals.divert(ctx, approval.Action{Name: approval.Dismiss, Feed: name, IDs: d.IDs, Batch: d.Batch, Class: d.Class, Note: d.Note}); err != nil {
		return nil, err
	}
	return a.r.Batches.making(ctx, "dismiss", name, described(d), func(ctx context.Context) ([]*control.Batch, error) {
		batch, _, err := a.r.app.Loader.Dismiss(ctx, feed, a.filterOf(d.Replay), d.Note)
		return []*control.Batch{batch}, err
	})
}
