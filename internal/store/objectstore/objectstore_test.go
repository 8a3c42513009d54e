package objectstore_test

import (
	"errors"
	"io"
	"io/fs"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/decant-etl/decant/internal/store/objectstore"
	"github.com/decant-etl/decant/internal/testenv/servers"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestObjectsAreStoredReadCopiedAndDeleted(t *testing.T) {
	ctx := t.Context()
	server, err := servers.SeaweedFS(ctx)
	must(t, err)
	defer server.Stop()
	address, err := url.Parse(server.URL)
	must(t, err)
	store, err := objectstore.Open(address.JoinPath("branch/one"), nil)
	must(t, err)
	defer store.Close()

	first, err := store.Put(ctx, "in/流水 1.csv", strings.NewReader("0123456789"), 10)
	must(t, err)
	body, err := store.Get(ctx, first, 4)
	must(t, err)
	if rest, err := io.ReadAll(body); string(rest) != "456789" || errors.Join(err, body.Close()) != nil {
		t.Errorf("from byte 4: %q, %v", rest, err)
	}
	if _, err := store.Put(ctx, "in/cut.csv", strings.NewReader("short"), 10); err == nil {
		t.Error("content that ends early was stored")
	}
	must(t, store.Copy(ctx, first, "done/1.csv"))
	_, err = store.Put(ctx, first.Key, strings.NewReader("other"), 5)
	must(t, err)
	if _, err := store.Get(ctx, first, 0); err == nil {
		t.Error("an overwritten object was read under its old ETag")
	}
	var keys []string
	for object, err := range store.List(ctx, "") {
		must(t, err)
		keys = append(keys, object.Key)
	}
	if want := []string{"done/1.csv", first.Key}; !slices.Equal(keys, want) {
		t.Errorf("keys = %q, want %q", keys, want)
	}
	must(t, store.Delete(ctx, first.Key))
	if _, err := store.Stat(ctx, first.Key); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a deleted key gives %v", err)
	}

	address.User = url.UserPassword(address.User.Username(), "wrong-secret")
	stranger, err := objectstore.Open(address, nil)
	must(t, err)
	if _, err := stranger.Put(ctx, "x", strings.NewReader("x"), 1); err == nil || strings.Contains(err.Error(), "wrong-secret") {
		t.Errorf("a wrong secret gives %v", err)
	}
}
