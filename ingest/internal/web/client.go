// Package web asks one HTTP server for JSON, with retries. It goes to no other server, whatever an answer names.
package web

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

const (
	defaultTimeout = time.Minute
	maxAnswerBytes = 32 << 20
	maxRedirects   = 5
)

// Client is for one connection.
type Client struct {
	// base has no login: that is among the headers.
	base     *url.URL
	headers  http.Header
	retrying *retryablehttp.Client
}

// Answer is the whole of a successful response.
type Answer struct {
	// URL is where it came from, after any redirect.
	URL    *url.URL
	Code   int
	Header http.Header
	Body   []byte
}

// StatusError is an answer other than a success. Its text leaves out the body, which may quote a credential or a masked value.
type StatusError struct {
	Code int
	Body []byte
}

func (e *StatusError) Error() string { return e.Unwrap().Error() }

func (e *StatusError) Unwrap() error {
	return message.Error("http.status", "status", e.Code, "text", http.StatusText(e.Code))
}

// refusal is a failure that another try would not mend.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

// Open does not connect yet. A timeout of 0 is the default.
func Open(p *project.Project, connection string, timeout project.Span) (*Client, error) {
	address, err := p.Address(connection)
	if err != nil {
		return nil, err
	} else if address.Scheme != "http" && address.Scheme != "https" {
		return nil, project.Usage("http.not_http", "connection", connection)
	}
	certificates, err := p.TLS(connection)
	headers, unset := p.Headers(connection)
	if err = cmp.Or(err, unset); err != nil {
		return nil, err
	}
	password, _ := address.User.Password()
	if address.User != nil {
		(&http.Request{Header: headers}).SetBasicAuth(address.User.Username(), password)
	}
	for name, value := range map[string]string{"Accept": "application/json", "User-Agent": "decant"} {
		headers.Set(name, cmp.Or(headers.Get(name), value))
	}
	address.User, address.Path = nil, cmp.Or(address.Path, "/")
	c := &Client{base: address, headers: headers}
	c.retrying = c.withRetries(&http.Client{
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: certificates, MaxConnsPerHost: 1},
		Timeout:   cmp.Or(time.Duration(timeout), defaultTimeout),
		CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
			if len(earlier) > maxRedirects {
				return refusal{message.Error("http.too_many_redirects", "limit", maxRedirects)}
			}
			return c.confine("a redirect", next.URL)
		},
	})
	return c, nil
}

// Close ends the connection that is kept open.
func (c *Client) Close() { c.retrying.HTTPClient.CloseIdleConnections() }

// At is the address of an escaped path below the connection's URL.
func (c *Client) At(path string, parameters url.Values) *url.URL {
	address := c.base.JoinPath(path)
	address.RawQuery = strings.ReplaceAll(parameters.Encode(), "+", "%20")
	return address
}

func origin(address *url.URL) string {
	usual := map[string]string{"http": ":80", "https": ":443"}[address.Scheme]
	return address.Scheme + "://" + strings.TrimSuffix(strings.ToLower(address.Host), usual)
}

func (c *Client) confine(what string, address *url.URL) error {
	if origin(address) != origin(c.base) {
		return refusal{message.Error("http.other_origin", "what", what, "address", origin(address), "base", origin(c.base))}
	}
	return nil
}

// Do sends a request, with a JSON body if there is one. No error quotes its parameters, since a key may be among them.
func (c *Client) Do(ctx context.Context, method string, address *url.URL, body []byte) (*Answer, error) {
	if err := cmp.Or(c.confine("a link", address), c.barred()); err != nil {
		return nil, err
	}
	request, err := retryablehttp.NewRequestWithContext(ctx, method, c.completed(*address), body)
	if err != nil {
		return nil, withoutURL(err)
	}
	request.Header = c.headers.Clone()
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	answer := &Answer{}
	// The body is read within the try, so that one that is cut short is asked for again.
	request.SetResponseHandler(func(response *http.Response) (err error) {
		answer.Body, err = io.ReadAll(http.MaxBytesReader(nil, response.Body, maxAnswerBytes))
		if _, long := errors.AsType[*http.MaxBytesError](err); long {
			return refusal{message.Error("http.page_too_large", "limit", maxAnswerBytes>>20)}
		}
		return err
	})
	response, err := c.retrying.Do(request)
	if response != nil {
		defer func() { _ = response.Body.Close() }()
	}
	switch {
	case err != nil:
		return nil, withoutURL(err)
	case response.StatusCode/100 != 2:
		return nil, &StatusError{response.StatusCode, answer.Body}
	}
	answer.URL, answer.Code, answer.Header = response.Request.URL, response.StatusCode, response.Header
	return answer, nil
}

// completed adds the parameters of the connection's URL that an address lacks, and leaves its own as they are written.
func (c *Client) completed(address url.URL) string {
	missing := c.base.Query()
	for name := range address.Query() {
		missing.Del(name)
	}
	address.User, address.RawQuery = nil, strings.Trim(address.RawQuery+"&"+missing.Encode(), "&")
	return address.String()
}

func withoutURL(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}
