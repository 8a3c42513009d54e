package project

import (
	"cmp"
	"net/url"
	"strings"
	"time"
)

// API has the limits of the HTTP API and the console.
type API struct {
	// URL is where people reach the console. Messages link to it.
	URL string `yaml:"url"`
	// Rate is how many requests a second each user or token may make.
	Rate uint32 `yaml:"rate"`
	// Timeout ends a query, and DownloadTimeout one that is made into a file.
	Timeout         Span `yaml:"timeout"`
	DownloadTimeout Span `yaml:"download_timeout"`
}

// Link is the address of a page of the console, or empty if the project has not said where that is.
func (a *API) Link(path string, query url.Values) string {
	if a.URL == "" {
		return ""
	}
	return strings.TrimSuffix(strings.TrimSuffix(a.URL, "/")+path+"?"+query.Encode(), "?")
}

func (a *API) check(d *document) {
	if root, err := url.Parse(a.URL); a.URL != "" && (err != nil || root.Host == "" || !strings.HasPrefix(root.Scheme, "http")) {
		d.fail("api.url", "project.url_invalid")
	}
	a.Rate, a.Timeout, a.DownloadTimeout = cmp.Or(a.Rate, 200), cmp.Or(a.Timeout, Span(30*time.Second)), cmp.Or(a.DownloadTimeout, Span(30*time.Minute))
}
