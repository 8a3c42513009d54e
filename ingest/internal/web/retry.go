package web

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/decant-etl/decant/internal/base/message"
)

const (
	retries    = 4
	firstPause = 500 * time.Millisecond
	// longestPause is the most that a run waits for Retry-After, since it holds the feed's lock meanwhile.
	longestPause = 2 * time.Minute
	// longestBar is the most that is believed of a Retry-After.
	longestBar = 24 * time.Hour
)

// bars has, by connection URL, the time before which a server has asked to be left alone. It outlasts a run, for the sake of `serve`.
var bars sync.Map

func (c *Client) withRetries(client *http.Client) *retryablehttp.Client {
	return &retryablehttp.Client{
		HTTPClient: client, RetryMax: retries, RetryWaitMin: firstPause, RetryWaitMax: longestPause,
		Backoff: retryablehttp.DefaultBackoff, CheckRetry: c.worthRetrying, ErrorHandler: retryablehttp.PassthroughErrorHandler,
	}
}

func (c *Client) worthRetrying(ctx context.Context, response *http.Response, err error) (bool, error) {
	if _, refused := errors.AsType[refusal](err); refused {
		return false, nil
	}
	// With no pause of its own, the backoff is what Retry-After says.
	if asked := retryablehttp.DefaultBackoff(0, 0, 0, response); asked > 0 {
		bars.Store(c.base.String(), time.Now().Add(min(asked, longestBar)))
		if asked > longestPause {
			return false, c.barred()
		}
	}
	return retryablehttp.DefaultRetryPolicy(ctx, response, err)
}

func (c *Client) barred() error {
	stored, _ := bars.Load(c.base.String())
	if until, _ := stored.(time.Time); time.Now().Before(until) {
		return message.Error("http.retry_after", "time", until.Format(time.RFC3339))
	}
	return nil
}
