package api

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/decant-etl/decant/api/internal/upload"
	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/ingest/stream"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/serve"
	"github.com/decant-etl/decant/internal/service"
)

const (
	maxKeyLength = 255
	// maxUploads are checked and spooled at once.
	maxUploads = 8
	// recentKeys bridges the time until the ledger has a key.
	recentKeys = 100_000
)

var bodyFormats = map[string]string{
	"application/x-ndjson": "jsonl", "application/ndjson": "jsonl", "application/jsonl": "jsonl",
	"application/json": "json", "text/csv": "csv", "text/tab-separated-values": "tsv",
}

var errOutOfScope = message.Error("access.record_outside_scope")

func describeRecords(schemas huma.Registry) *huma.Operation {
	text := &huma.Schema{Type: huma.TypeString}
	content := map[string]*huma.MediaType{}
	for mediaType := range bodyFormats {
		content[mediaType] = &huma.MediaType{}
	}
	return &huma.Operation{
		OperationID: "post-feeds-by-name-records", Method: http.MethodPost, Path: "/feeds/{name}/records", Tags: []string{"Batches"},
		Summary: "Send records to a feed that has push: true", Extensions: map[string]any{roleExtension: access.Sender},
		Parameters: []*huma.Param{
			{Name: "name", In: "path", Required: true, Schema: text},
			{Name: "Idempotency-Key", In: "header", Schema: text, Description: "A request that repeats it, with the same records, adds nothing."},
			{Name: "Content-Encoding", In: "header", Schema: text, Description: "gzip, for a packed body."},
		},
		RequestBody: &huma.RequestBody{Required: true, Content: content},
		Responses: map[string]*huma.Response{"202": {Description: "The records are safely on disk.", Content: map[string]*huma.MediaType{
			"application/json": {Schema: schemas.Schema(reflect.TypeFor[receipt](), true, "")},
		}}},
	}
}

// receiver takes the records that senders post.
type receiver struct {
	service *service.Service
	gate    *upload.Gate
	uploads chan struct{}
	digests *lru.Cache[string, string]
}

func newReceiver(s *service.Service) *receiver {
	digests, _ := lru.New[string, string](recentKeys) // only a size below 1 fails
	return &receiver{s, upload.NewGate(stream.MaxMessage, uploadTimeout), make(chan struct{}, maxUploads), digests}
}

// receipt answers a request whose records are safely on disk.
type receipt struct {
	Feed string `json:"feed"`
	// Repeat is set if an earlier request had the same key and content, so that this one adds nothing.
	Repeat bool `json:"repeat"`
}

// admitInScope answers the request itself unless all its records are in the sender's scope. While a store is down, the granted
// values still pass, and a sender of others is told to try again.
func (r *receiver) admitInScope(c *gin.Context, feed *project.Feed, entry *stream.Entry, granted map[string][]string) bool {
	scope, unknown := r.service.Covered(c.Request.Context(), granted)
	if unknown != nil {
		scope = granted
	}
	within, err := ingest.Within(c, feed, &entry.Message, scope)
	switch {
	case !within && err == nil && unknown != nil:
		fail(c, service.ErrStarting)
	case !within:
		refuse(c, http.StatusForbidden, cmp.Or(err, errOutOfScope))
	case feed.Load.LatestWins():
		entry.Scope = url.Values(scope).Encode()
	}
	return within
}

func (r *receiver) receive(c *gin.Context) {
	token, site := identityOf(c), r.service.Server.Site()
	token.Name = strings.TrimPrefix(token.Name, "token ")
	feed, err := site.Project.Feed(c.Param("name"))
	key := c.GetHeader("Idempotency-Key")
	switch {
	case !token.Has(access.Sender) || token.Limited() && (err != nil || !token.Reaches(feed)):
		refuse(c, http.StatusForbidden, message.Error("access.push_forbidden"))
		return
	case err != nil || !feed.Source.Push:
		refuse(c, http.StatusNotFound, message.Error("request.push_feed_unknown"))
		return
	case len(key) > maxKeyLength:
		refuse(c, http.StatusBadRequest, message.Error("request.key_too_long", "limit", maxKeyLength))
		return
	}
	body, err := passRecords(c, r.gate)
	if err != nil {
		fail(c, err)
		return
	}
	defer body.Done()
	select {
	case r.uploads <- struct{}{}:
		defer func() { <-r.uploads }()
	case <-c.Request.Context().Done():
		return
	}
	entry := &stream.Entry{Message: ingest.Message{From: strings.ToValidUTF8(strings.TrimSpace(token.Name+" "+key), "?"), Format: bodyFormats[c.ContentType()]}}
	if entry.Body, err = readRecords(body); err != nil {
		fail(c, err)
		return
	}
	if token.Scoped() && !r.admitInScope(c, feed, entry, token.Scope) {
		return
	}
	if key != "" {
		// Keys are each sender's own. A token that is replaced under the same name keeps them.
		entry.Key = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", feed.Name, token.Name, key)))
		entry.Digest = fmt.Sprintf("%x", sha256.Sum256(entry.Body))
		if earlier := r.digestsOf(c, feed.Name, entry.Key); slices.Contains(earlier, entry.Digest) {
			c.JSON(http.StatusAccepted, receipt{feed.Name, true})
			return
		} else if len(earlier) > 0 {
			refuse(c, http.StatusUnprocessableEntity, message.Error("request.key_reused"))
			return
		}
	}
	if err := site.Accept(feed, entry); errors.Is(err, serve.ErrFull) || errors.Is(err, serve.ErrRestarted) {
		refuse(c, http.StatusServiceUnavailable, err)
		return
	} else if err != nil {
		refuse(c, http.StatusServiceUnavailable, message.Error("request.write_failed"))
		return
	}
	if key != "" {
		r.digests.Add(entry.Key, entry.Digest)
	}
	c.JSON(http.StatusAccepted, receipt{Feed: feed.Name})
}

// digestsOf may miss a key, as while PostgreSQL is down. The loader then finds the repeat.
func (r *receiver) digestsOf(ctx context.Context, feed, key string) []string {
	if digest, found := r.digests.Get(key); found {
		return []string{digest}
	}
	stores := r.service.Server.Stores()
	if stores == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	digests, _ := stores.Control.Receipts(ctx, feed, key)
	return digests
}
