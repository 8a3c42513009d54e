package inputfile_test

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/app/apptest"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/testenv"
	"github.com/decant-etl/decant/layers/internal/inputfile"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestAFileIsIntactOnlyWithTheContentThatWasHashed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "orders.csv")
	sum, size, err := inputfile.CopyHashing(t.Context(), io.Discard, io.NopCloser(strings.NewReader("id\n1\n")))
	assert.NilError(t, err)
	entry := &control.File{SHA256: sum, Size: size, Stamp: "as it was listed"}
	for text, want := range map[string]bool{"id\n1\n": true, "id\n1\n2\n": true, "id\n2\n2\n": false, "id\n": false} {
		assert.NilError(t, os.WriteFile(path, []byte(text), 0o600))
		assert.Check(t, inputfile.Intact(t.Context(), ingest.Input{Path: path, Part: &ingest.Part{To: size}}, entry) == want, "a growing file that is %q", text)
		assert.Check(t, !inputfile.Intact(t.Context(), ingest.Input{Path: path}, entry), "a file of another stamp that is %q", text)
	}
}

func TestAKeptCopyIsEncryptedAndProved(t *testing.T) {
	s := apptest.NewShop(t, "keep_input: true")
	first, second := s.Load("1,2024-01-01,1,A").Files[0], s.Load("2,2024-01-01,1,A").Files[0]
	assert.NilError(t, s.Loader.Feeds.WithFeed(t.Context(), s.Orders, func(ctx context.Context, c *feedtx.Locked) error {
		path, err := inputfile.Unseal(ctx, c, first)
		assert.NilError(t, err)
		text, err := os.ReadFile(path)
		assert.NilError(t, err)
		assert.Equal(t, string(text), apptest.Header+"1,2024-01-01,1,A\n")

		kept := func(file *control.File) string { return filepath.Join(c.KeptFolder(), file.SHA256+".zst.age") }
		sealed, err := os.ReadFile(kept(first))
		assert.NilError(t, err)
		assert.Check(t, !bytes.Contains(sealed, []byte("2024-01-01")))
		assert.NilError(t, os.Rename(kept(second), kept(first)))
		assert.Check(t, !inputfile.IsKept(c, second))
		_, err = inputfile.Unseal(ctx, c, first)
		assert.ErrorContains(t, err, "not what was loaded")
		return nil
	}))
}
