package main

import (
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"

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

type answer struct {
	outcome
	header http.Header
}

// calls sends "METHOD /path" with a body. Headers are pairs of name and value.
func (c client) calls(route, body string, headers ...string) answer {
	c.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.url+strings.Replace("/api/v1"+path, "/api/v1/../..", "", 1), strings.NewReader(body))
	if err != nil {
		c.t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		c.t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	text, _ := io.ReadAll(response.Body)
	return answer{outcome{t: c.t, args: []string{route}, status: response.StatusCode, stdout: string(text)}, response.Header}
}

func (c client) gets(path string) answer { return c.calls("GET "+path, "") }

func (a answer) is(status int) answer {
	if a.t.Helper(); a.status != status {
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

// posts demands a status, and gives the answer. Headers are pairs of name and value.
func (s *serving) posts(status int, token, body string, headers ...string) string {
	s.t.Helper()
	got, answer := s.post(token, body, headers...)
	if got != status {
		s.t.Fatalf("posting %.60q with %q: %d %s, want %d", body, headers, got, answer, status)
	}
	return answer
}

func (s *serving) post(token, body string, headers ...string) (status int, answer string) {
	s.t.Helper()
	request, _ := http.NewRequestWithContext(s.t.Context(), http.MethodPost, s.url+"/api/v1/feeds/orders/records", strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+token)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.t.Error(err)
		return 0, ""
	}
	defer func() { _ = response.Body.Close() }()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}
