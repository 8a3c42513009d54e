package console

import (
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
)

// address joins a path and pairs of name and value. Empty values are left out.
func address(path string, pairs ...string) string { return changed(path, url.Values{}, pairs...) }

// changed is an address with some parameters replaced. A name may come more than once.
func changed(path string, query url.Values, pairs ...string) string {
	query = maps.Clone(query)
	for pair := range slices.Chunk(pairs, 2) {
		query.Del(pair[0])
	}
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			query.Add(pair[0], pair[1])
		}
	}
	return strings.TrimSuffix(path+"?"+query.Encode(), "?")
}

// link is this page from its first row on, with some parameters replaced.
func (r *request) link(pairs ...string) string {
	return changed(r.here, r.query, append([]string{"cursor", ""}, pairs...)...)
}

// each makes pairs for link that give one name several values, or none.
func each(name string, values []string) []string {
	pairs := []string{name, ""}
	for _, value := range values {
		pairs = append(pairs, name, value)
	}
	return pairs
}

// without is this page less one value of a parameter.
func (r *request) without(name, value string) string {
	return r.link(each(name, slices.DeleteFunc(slices.Clone(r.query[name]), func(other string) bool { return other == value }))...)
}

func (r *request) self() string { return changed(r.here, r.query) }

func (r *request) action(name string) string { return changed(path.Join(r.here, name), r.query) }

func (r *request) redirect(to string) error {
	r.gin.Redirect(http.StatusSeeOther, "/"+strings.TrimLeft(to, "/")) // two slashes would name another host
	return nil
}
