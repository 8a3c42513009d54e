package service

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/operate/days"
	"github.com/decant-etl/decant/internal/operate/quality"
)

// QualityQuery asks for the statement of data quality.
type QualityQuery struct {
	Feed  string   `query:"feed" doc:"By default all feeds."`
	From  string   `query:"from" doc:"The first of the rows' own days. The default is the first of the last day's month."`
	To    string   `query:"to" doc:"The last one, included. The default is today."`
	By    []string `query:"by" doc:"The columns to split by, such as an organisation or a branch."`
	Grain string   `query:"grain" doc:"day, week, month, quarter or year."`
	Page
}

// QualityStatement is a page of the statement, or all of it for a file.
type QualityStatement struct {
	export.Table
	Next *string
	// Labels has the words for the codes in it, by feed and column.
	Labels map[[2]string]map[string]string
}

// Quality states what became of the rows in the asker's scope. It fills the query's days in.
func (a Rejects) Quality(ctx context.Context, q *QualityQuery) (*QualityStatement, error) {
	feeds, err := a.r.feedsNamed(access.Regulator, q.Feed)
	if err != nil {
		return nil, err
	} else if q.Feed == "" {
		feeds = quality.Stated(feeds)
	}
	now := time.Now().In(a.r.Project.Zone)
	if q.To, err = days.ParseOptional("to", q.To); err != nil {
		return nil, err
	} else if q.To == "" {
		q.To = now.Format(time.DateOnly)
	}
	if q.From == "" {
		q.From = days.Add(q.To, 1-days.Parse(q.To).Day())
	}
	q.By = slices.DeleteFunc(q.By, func(name string) bool { return name == "" })
	s := &QualityStatement{Labels: map[[2]string]map[string]string{}}
	err = a.r.query(ctx, q.Whole(), func(ctx context.Context) error {
		table, err := a.r.app.Quality.Statement(ctx, quality.Request{Feeds: feeds, From: q.From, To: q.To, By: q.By, Grain: q.Grain, Scope: a.r.Who.Scope, Now: now})
		if err != nil {
			return err
		}
		s.Table = *table
		for _, feed := range feeds {
			for at, column := range table.Columns {
				if !slices.Contains(q.By, column.Name) {
					continue
				}
				codes := map[string]bool{}
				for _, row := range table.Rows {
					codes[row[at].Text] = true
				}
				if s.Labels[[2]string{feed.Name, column.Name}], err = a.r.app.Loader.Rows.Feeds.Labels(ctx, a.r.Project.DictionaryOf(feed, column.Name), codes); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if fault, is := errors.AsType[days.CalendarFault](err); is {
		return nil, Refused{fault}
	} else if err != nil {
		return nil, err
	}
	if !q.Whole() {
		page, err := pageOf(s.Rows, &q.Page)
		if err != nil {
			return nil, err
		}
		s.Rows, s.Next = page.Data, page.Next
	}
	return s, a.r.Audit(ctx, "view quality", q.Feed, described(*q))
}
