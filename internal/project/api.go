package project

import (
	"cmp"
	"time"
)

// API has the limits of the HTTP API and the console.
type API struct {
	// Rate is how many requests a second each user or token may make.
	Rate uint32 `yaml:"rate"`
	// Timeout ends a query, and DownloadTimeout one that is made into a file.
	Timeout         Span `yaml:"timeout"`
	DownloadTimeout Span `yaml:"download_timeout"`
}

func (a *API) fillDefaults() {
	a.Rate, a.Timeout, a.DownloadTimeout = cmp.Or(a.Rate, 200), cmp.Or(a.Timeout, Span(30*time.Second)), cmp.Or(a.DownloadTimeout, Span(30*time.Minute))
}
