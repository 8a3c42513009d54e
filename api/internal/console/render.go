package console

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/decant-etl/decant/api/internal/reply"
	"github.com/decant-etl/decant/internal/service"
)

// templates has each page with the layout and the shared parts, which are the files whose names start with "shared".
var templates = sync.OnceValue(func() map[string]*template.Template {
	shared := template.Must(template.New("").Funcs(new(request).functions()).ParseFS(embedded, "pages/shared*.html"))
	pages := map[string]*template.Template{}
	files, _ := fs.Glob(embedded, "pages/*.html") // the pattern is valid
	for _, file := range files {
		pages[strings.TrimSuffix(path.Base(file), ".html")] = template.Must(template.Must(shared.Clone()).ParseFS(embedded, file))
	}
	return pages
})

var assetDigest = sync.OnceValue(func() string {
	style, _ := embedded.ReadFile("static/console.css")
	script, _ := embedded.ReadFile("static/console.js")
	return fmt.Sprintf("%.6x", sha256.Sum256(append(style, script...)))
})

// choice is one option of a select.
type choice struct {
	Value, Label string
	Chosen       bool
}

// functions are what a template knows of the request, and how it spells values.
func (r *request) functions() template.FuncMap {
	ticked := func(name, value string) bool { return slices.Contains(r.form[name], value) }
	choices := func(label func(string) string) func(string, []string) []choice {
		return func(name string, values []string) (all []choice) {
			for _, value := range values {
				all = append(all, choice{value, label(value), ticked(name, value)})
			}
			return all
		}
	}
	return template.FuncMap{
		"t": r.t, "say": r.say, "term": r.term, "ago": r.ago, "lasted": r.lasted, "between": r.between, "lang": func() string { return r.tag },
		"when": when, "count": count, "tone": toneOf, "size": func(n int64) string { return humanize.Bytes(uint64(n)) },
		"labelOf": func(feed, column, code string) string { return r.labels[feed].Of(column, code) }, "cells": r.cells,
		"particulars": particulars, "join": strings.Join, "list": func(items ...string) []string { return items }, "deref": func(text *string) string { return *text },
		"address": address, "link": r.link, "without": r.without, "action": r.action, "self": r.self,
		"typed": r.typed, "ticks": r.ticks, "ticked": ticked, "names": choices(strings.Clone), "terms": choices(r.term),
		"token": r.formToken, "assets": assetDigest, "menu": r.menu, "isModel": r.isModel, "may": r.may, "mayAll": r.mayAll,
		"faultOf": r.faultOf, "uploadLink": r.uploadLink, "monthLink": monthLink,
		"user": func() *service.Request { return r.user }, "notices": func() []notice { return r.notices },
		"now": func() *time.Time { return new(time.Now().In(r.user.Project.Zone)) },
	}
}

// show renders a page whole before it sends any of it.
func (r *request) show(name string, data any) error {
	page, err := templates()[name].Clone()
	if err != nil {
		return err
	}
	r.takeNotices()
	for name, values := range r.query {
		if !r.form.Has(name) {
			r.form[name] = values
		}
	}
	var html bytes.Buffer
	if err := page.Funcs(r.functions()).ExecuteTemplate(&html, "layout", data); err != nil {
		return err
	}
	return r.send(html.Bytes())
}

// fail shows an error in place of a page.
func (r *request) fail(err error) {
	r.notices = nil
	r.report(err)
	heading := map[int]string{
		http.StatusForbidden: r.t("You may not do this"), http.StatusNotFound: r.t("There is no such page"),
		http.StatusServiceUnavailable: r.t("Decant cannot answer just now"), http.StatusTooManyRequests: r.t("Too many requests"),
	}[r.status]
	if err := r.show("error", heading); err != nil {
		_ = r.gin.AbortWithError(http.StatusInternalServerError, err)
	}
}

func sendJSON[T any](r *request, name string, document *T) error {
	return reply.File(r.gin.Writer, r.Request, name, "json", func(out io.Writer) error {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(document)
	})
}
