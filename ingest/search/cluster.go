// Package search reads the documents of an Elasticsearch or OpenSearch index, as they were at one point in time.
package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/decant-etl/decant/ingest/internal/web"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

type cluster struct {
	*web.Client
	release
	// hidden says that the account may not ask for the release, which takes the privilege `monitor`.
	hidden bool
}

// release is what the server says of itself.
type release struct {
	Version struct {
		Number       string `json:"number"`
		Distribution string `json:"distribution"`
	} `json:"version"`
}

// cause is the server's account of a failure.
type cause struct {
	Type      string  `json:"type"`
	Reason    string  `json:"reason"`
	RootCause []cause `json:"root_cause"`
}

func (c cause) String() string {
	if len(c.RootCause) > 0 {
		c = c.RootCause[0]
	}
	return fmt.Sprintf("%s: %.300s", c.Type, c.Reason)
}

// ask sends a request, with a body unless that is nil, and reads the answer.
func ask[Answer release | pointInTime | results | capabilities](ctx context.Context, c *cluster, method, path string, parameters url.Values, body []byte) (*Answer, error) {
	answer, err := c.Do(ctx, method, c.At(path, parameters), body)
	if refused, ok := errors.AsType[*web.StatusError](err); ok {
		var told struct {
			Error cause `json:"error"`
		}
		if json.Unmarshal(refused.Body, &told) == nil && told.Error.Type != "" {
			err = fmt.Errorf("%w (%s)", err, told.Error)
		}
	}
	if err != nil {
		return nil, err
	}
	var into Answer
	// The faults of a single document are left to the reader, which rejects just that one.
	if json.Unmarshal(answer.Body, &into, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) != nil {
		return nil, message.Error("search.not_a_cluster")
	}
	return &into, nil
}

func (c *cluster) identify(ctx context.Context) error {
	found, err := ask[release](ctx, c, http.MethodGet, "", nil, nil)
	if c.hidden = hasStatus(err, http.StatusForbidden); c.hidden {
		return nil
	} else if err != nil {
		return err
	}
	c.release = *found
	if c.isOpenSearch() && !c.since(2, 4) || !c.isOpenSearch() && !c.since(7, 12) {
		return message.Error("search.version_too_old", "version", c.Version.Number)
	}
	return nil
}

func hasStatus(err error, codes ...int) bool {
	answer, is := errors.AsType[*web.StatusError](err)
	return is && slices.Contains(codes, answer.Code)
}

const openSearch = "opensearch"

func (c *cluster) isOpenSearch() bool { return c.Version.Distribution == openSearch }

func (c *cluster) since(major, minor int) bool {
	var has [2]int
	_, _ = fmt.Sscanf(c.Version.Number, "%d.%d", &has[0], &has[1]) // no version is an old one
	return slices.Compare(has[:], []int{major, minor}) >= 0
}

// Probe says what answers at an HTTP connection. Unless a feed reads an index there, its root need be no page, but must neither refuse the login nor fail.
func Probe(ctx context.Context, p *project.Project, connection string) (string, error) {
	client, err := web.Open(p, connection, 0)
	if err != nil {
		return "", err
	}
	defer client.Close()
	if slices.ContainsFunc(p.Feeds, func(f *project.Feed) bool { return f.Source.Connection == connection && f.Source.Index != "" }) {
		c := &cluster{Client: client}
		err := c.identify(ctx)
		if c.hidden {
			return message.Text("search.version_hidden"), nil
		}
		return cmp.Or(c.Version.Distribution, "elasticsearch") + " " + c.Version.Number, err
	}
	_, err = client.Do(ctx, http.MethodHead, client.At("", nil), nil)
	if hasStatus(err, http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented) {
		err = nil
	}
	return message.Text("search.http_server"), err
}
