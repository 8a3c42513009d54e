package api

import (
	"context"
	"encoding/json"
	"errors"
	"path"
	"reflect"
	"strings"

	"github.com/decant-etl/decant/api/internal/reply"
	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/service"
)

// paged is a pointer to a query that has a service.Page.
type paged[In any] interface {
	*In
	Paging() *service.Page
}

// list registers an operation that gives a page of items, or all of them as a file.
func list[In, Item any, Query paged[In], Area service.Area](r *routes, at route, fetch func(Area, context.Context, Query) (*service.List[Item], error)) {
	direct[service.List[Item]](r, at, func(ctx context.Context, r request, in *In) error {
		if !Query(in).Paging().Whole() {
			page, err := fetch(service.AreaOf[Area](r.Request), ctx, in)
			return answer(r, page, err)
		}
		return download(ctx, r, Query(in).Paging(), func() (*service.List[Item], error) { return fetch(service.AreaOf[Area](r.Request), ctx, in) })
	})
}

// download turns the pages of a list, and writes a column for each field of its items.
func download[Item any](ctx context.Context, r request, page *service.Page, fetch func() (*service.List[Item], error)) error {
	var names []string
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Item]()) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			names = append(names, name)
		}
	}
	page.Limit, page.Cursor = service.MaxLimit, ""
	return r.table(path.Base(r.gin.FullPath()), page.Format, func(w export.Writer) error {
		for err := w.Header(export.Columns(names...)); ; {
			list, failure := fetch()
			if err = errors.Join(err, failure); err != nil {
				return err
			}
			for i := 0; i < len(list.Data) && err == nil; i++ {
				err = writeItem(w, names, list.Data[i])
			}
			if list.Next == nil {
				return errors.Join(err, r.Audit(ctx, "export list", r.gin.Request.URL.Path, ""))
			}
			page.Cursor = *list.Next
		}
	})
}

func writeItem[Item any](w export.Writer, names []string, item Item) error {
	var fields map[string]json.RawMessage
	text, err := json.Marshal(item)
	if err := errors.Join(err, json.Unmarshal(text, &fields)); err != nil {
		return err
	}
	row := make([]export.Value, len(names))
	for i, name := range names {
		switch field := string(fields[name]); {
		case field == "" || field == "null":
		case field[0] == '"':
			row[i].Kind, err = export.KindText, errors.Join(err, json.Unmarshal(fields[name], &row[i].Text))
		case field[0] == '[' || field[0] == '{':
			row[i] = export.Value{Kind: export.KindJSON, Text: field}
		case field == "true" || field == "false":
			row[i] = export.Bool(field == "true")
		default:
			row[i] = export.Number(field)
		}
	}
	return errors.Join(err, w.Row(row))
}

func (r request) table(name, format string, write func(export.Writer) error) error {
	return reply.Table(r.gin.Writer, r.gin.Request, name, format, write)
}
