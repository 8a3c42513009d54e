package objectstore_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/decant-etl/decant/internal/store/objectstore"
)

func TestAWriteThatCannotBeSyncedFails(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer server.Close()
	present := t.TempDir()
	for folder, fails := range map[string]bool{present: false, filepath.Join(present, "unmounted"): true} {
		query := url.Values{"secure": {"false"}, "region": {"here"}, "sync": {folder}}
		store, err := objectstore.Open(&url.URL{Scheme: "s3", Host: server.Listener.Addr().String(), Path: "/bucket", RawQuery: query.Encode()}, nil)
		must(t, err)
		_, err = store.Put(t.Context(), "month", strings.NewReader("rows"), 4)
		store.Close()
		if (err != nil) != fails || fails && !strings.Contains(err.Error(), "sync the server's disk") {
			t.Errorf("with sync=%s a write gives %v", folder, err)
		}
	}
}
