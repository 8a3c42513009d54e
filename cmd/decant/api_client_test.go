package main

import (
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
)

// client calls the API with one token.
type client struct {
	*serving
	token string
}

func (u *operator) clientOf(s *serving, flags string) client {
	u.t.Helper()
	return client{s, u.does(append([]string{"token", "create"}, strings.Fields(flags)...)...).rows("token")[0]}
}

// answer is a response, from the address where the redirects ended.
type answer struct {
	outcome
	header http.Header
	at     string
}

// exchange leaves a failure to its caller, so any goroutine may call it. Headers are pairs of name and value.
func exchange(t *testing.T, by *http.Client, method, address, body string, headers ...string) (answer, error) {
	request, err := http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(body))
	if err != nil {
		return answer{}, err
	}
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := by.Do(request)
	if err != nil {
		return answer{}, err
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	return answer{outcome{t: t, args: []string{method, address}, status: response.StatusCode, stdout: string(text)}, response.Header, response.Request.URL.RequestURI()}, err
}

// sends takes a path from the server's root.
func (c client) sends(method, path, body string, headers ...string) answer {
	c.t.Helper()
	a, err := exchange(c.t, http.DefaultClient, method, c.url+path, body, append([]string{"Authorization", "Bearer " + c.token}, headers...)...)
	must(c.t, err)
	return a
}

// calls takes a route of the API, as "METHOD /path".
func (c client) calls(route, body string, headers ...string) answer {
	c.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	return c.sends(method, "/api/v1"+path, body, headers...)
}

func (c client) gets(path string) answer { return c.calls("GET "+path, "") }

func (a answer) is(status int) answer {
	a.t.Helper()
	if a.status != status {
		a.t.Fatalf("%s: %d %s, want %d", a.args, a.status, a.stdout, status)
	}
	return a
}

func (a answer) field(path string) string { return follow([]byte(a.stdout), strings.Split(path, ".")) }

// data is the list of an answer that has succeeded.
func (a answer) data() outcome {
	a.t.Helper()
	a.stdout = a.is(http.StatusOK).field("data")
	return a.outcome
}

// finds gives the first group of a pattern, as text.
func (a answer) finds(pattern string) string {
	a.t.Helper()
	found := regexp.MustCompile(pattern).FindStringSubmatch(a.stdout)
	if found == nil {
		a.t.Fatalf("%s has no %s:\n%s", a.args, pattern, a.stdout)
	}
	return html.UnescapeString(found[1])
}

func (u *operator) senderToken(more ...string) string {
	return u.does(append([]string{"token", "create", "--role", "sender"}, more...)...).has("role", "sender").rows("token")[0]
}

// posts demands a status, and gives the answer.
func (s *serving) posts(status int, token, body string, headers ...string) string {
	s.t.Helper()
	got, answer := s.post(token, body, headers...)
	if got != status {
		s.t.Fatalf("posting %.60q with %q: %d %s, want %d", body, headers, got, answer, status)
	}
	return answer
}

// post sends records to the feed orders, from any goroutine.
func (s *serving) post(token, body string, headers ...string) (status int, answer string) {
	s.t.Helper()
	a, err := exchange(s.t, http.DefaultClient, http.MethodPost, s.url+"/api/v1/feeds/orders/records", body, append([]string{"Authorization", "Bearer " + token}, headers...)...)
	if err != nil {
		s.t.Error(err)
	}
	return a.status, a.stdout
}
