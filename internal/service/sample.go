package service

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/draft"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/stores"
	"github.com/decant-etl/decant/layers/query"
	"github.com/decant-etl/decant/layers/rejects"
)

// previewRows is how many rows, and how many rejects, a preview shows.
const previewRows = 20

// Upload is a file that somebody has sent. Its encoding counts only where there is no feed yet to say it.
type Upload struct {
	Name, Encoding string
	Content        io.Reader
}

// Matching changes a feed's text: the names that its columns are read from, and the sample's columns to add.
type Matching struct {
	From map[string][]string
	Add  []string
}

// Match ties a feed's column to a name in its source. Found is the sample's own spelling, or empty if it lacks the name.
type Match struct {
	Column, Type, From, Found string
	Optional                  bool
}

// Sample is what a feed's text makes of a file.
type Sample struct {
	// Text is the feed's, as it was drafted or changed.
	Text string
	Feed *project.Feed
	// Names are the sample's columns. Spare are those that the feed leaves out, as they would be added.
	Names          []string
	Matches, Spare []Match
	Preview        *Preview
	Rejects        []Reject
}

// Preview has a sample's accounts, and the first of its rows as DW would have them.
type Preview struct {
	control.Counts
	export.Table
	// Held is why such a batch would not be published by itself.
	Held string
}

// TrySample matches a file's columns to those of a feed that need not be saved, and loads it into stores of its own, which are dropped again.
// Without a text, it drafts one. With an error, it may still give as much of the sample as it has.
func (a Files) TrySample(ctx context.Context, file, text string, upload Upload, matching Matching) (sample *Sample, err error) {
	if err := a.mayEdit(file); err != nil {
		return nil, err
	} else if folder := path.Dir(file); folder != "feeds" && folder != "dictionaries" {
		return nil, invalid("path", "request.sample_misplaced")
	} else if name := path.Base(upload.Name); strings.Trim(name, "./") == "" {
		return nil, invalid("file", "request.sample_unnamed")
	} else if err := a.r.Audit(ctx, "try sample", file, upload.Name); err != nil {
		return nil, err
	}
	err = withUpload(upload.Name, upload.Content, func(local string) (err error) {
		if strings.TrimSpace(text) == "" {
			if text, err = a.firstText(ctx, file, local, upload); err != nil {
				return blame("file", err)
			}
		}
		sample = &Sample{Text: text}
		p, err := a.match(ctx, file, local, sample, matching)
		if err != nil {
			return err
		}
		return a.preview(ctx, p, local, sample)
	})
	return sample, err
}

func (a Files) firstText(ctx context.Context, file, local string, upload Upload) (string, error) {
	profile, err := ingest.ProfileOf(ctx, local, ingest.Known{Source: project.Source{Encoding: cmp.Or(upload.Encoding, "utf-8")}}, a.r.Project.Zone)
	if err != nil {
		return "", err
	}
	feed := draft.New(profile)
	if path.Dir(file) == "feeds" {
		// In a folder of its own, it neither takes another feed's files nor loses its own to one.
		folder := "inbox/" + nameAt(file) + "/"
		pattern, _ := project.DatedPattern(folder + upload.Name)
		if feed.Date(pattern); pattern != "" {
			return string(feed.YAML(folder + upload.Name)), nil
		}
		return draft.Set(string(feed.YAML(folder+upload.Name)), folder+"*"+path.Ext(upload.Name), "source", "files")
	}
	feed.Time = ""
	return draft.Set(string(feed.YAML("reference/"+nameAt(file)+path.Ext(upload.Name))), string(project.Sync), "load")
}

// match applies a matching to the sample's text, and gives the project as it would then be.
func (a Files) match(ctx context.Context, file, local string, s *Sample, matching Matching) (*project.Project, error) {
	drafted, err := a.draft(ctx, Edit{Path: file, Text: &s.Text})
	if err != nil {
		return nil, err
	}
	p := drafted.Project
	if s.Feed, err = p.Feed(nameAt(file)); err != nil {
		return nil, err
	}
	was := s.Feed.Source
	s.Feed.ReadSample(local, time.Now())
	profile, err := ingest.ProfileOf(ctx, local, ingest.Known{Source: s.Feed.Source, HasHeader: new(!was.Header.Absent)}, p.Zone)
	if err != nil || was.Pivot != nil || was.Unpivot != nil {
		return p, nil // there are no names to match; if the file cannot be read at all, the preview says why
	}
	offered := draft.New(profile)
	if text, err := offered.Matched(s.Text, s.Feed, matching.From, matching.Add); err != nil {
		return nil, err
	} else if text != s.Text {
		s.Text = text
		return a.match(ctx, file, local, s, Matching{})
	}
	s.pair(offered)
	return p, nil
}

func (s *Sample) pair(offered *draft.Feed) {
	for _, column := range offered.Columns {
		s.Names = append(s.Names, column.From[0])
	}
	for _, column := range s.Feed.Columns {
		for _, from := range slices.DeleteFunc(slices.Clone(column.From), s.Feed.FromPath) {
			m := Match{Column: column.Name, Type: column.TypeText(), From: from, Optional: column.MayBeAbsent()}
			if at := slices.IndexFunc(s.Names, func(name string) bool { return ingest.SameName(name, from) }); at >= 0 {
				m.Found = s.Names[at]
			}
			s.Matches = append(s.Matches, m)
		}
	}
	for _, column := range offered.Columns {
		if !slices.ContainsFunc(s.Matches, func(m Match) bool { return m.Found == column.From[0] }) {
			s.Spare = append(s.Spare, Match{Column: column.Name, Type: string(column.Type), From: column.From[0]})
		}
	}
}

func (a Files) preview(ctx context.Context, p *project.Project, local string, s *Sample) error {
	return a.r.query(ctx, true, func(ctx context.Context) error {
		return a.r.app.Stores.WithScratch(ctx, p, func(empty *stores.Stores) error {
			scratch, batch, err := a.r.app.Loader.Preview(ctx, p, empty, s.Feed, local)
			if err != nil {
				return err
			}
			preview := &Preview{}
			if batch.Status == control.Held {
				preview.Held = batch.Reason
				if batch, err = scratch.Release(ctx, batch.ID, false); err != nil {
					return Refused{message.Error("request.sample_held", "reason", preview.Held)}
				}
			}
			if batch.Status != control.Published {
				return invalid("file", "request.sample_unreadable", "reason", strings.ReplaceAll(batch.Reason, local, path.Base(local)))
			}
			s.Preview, preview.Counts = preview, batch.Counts
			return errors.Join(scratch.Rows.ListRows(ctx, s.Feed, query.RowFilter{Limit: previewRows}, &preview.Table),
				scratch.Rejects.List(ctx, s.Feed, rejects.Filter{Limit: previewRows}, func(r *rejects.Reject) error {
					s.Rejects = append(s.Rejects, Reject{Line: r.Line, Class: r.Class, Problems: r.Problems, Values: r.Values})
					return nil
				}))
		})
	})
}
