package sealed

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestOnlyAWholeFileOpensAndOnlyWithItsKey(t *testing.T) {
	const secret = "card 4111111111111111"
	path, key := filepath.Join(t.TempDir(), "kept"), []byte("the key")
	err := Write(path, key, func(to io.Writer) error {
		_, err := io.WriteString(to, secret)
		return err
	})
	stored, unread := os.ReadFile(path)
	if err != nil || unread != nil || bytes.Contains(stored, []byte("4111")) {
		t.Fatalf("stored %q: %v, %v", stored, err, unread)
	}
	read := func(content, key []byte) (string, error) {
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		file, err := Open(path, key)
		if err != nil {
			return "", err
		}
		text, err := io.ReadAll(file)
		return string(text), errors.Join(err, file.Close())
	}
	if text, err := read(stored, key); text != secret || err != nil {
		t.Errorf("read %q: %v", text, err)
	}
	if _, err := read(stored, []byte("another")); err == nil {
		t.Error("another key opens it")
	}
	for at := range stored {
		altered := slices.Clone(stored)
		altered[at] ^= 1
		if _, err := read(altered, key); err == nil {
			t.Errorf("it opens with byte %d altered", at)
		}
		if _, err := read(stored[:at], key); err == nil {
			t.Errorf("it opens when cut at byte %d of %d", at, len(stored))
		}
	}
}

func TestEntriesAreCutBetweenWrites(t *testing.T) {
	var file bytes.Buffer
	entries := NewEntries(&file, 4)
	for _, entry := range [][]string{{"a", "12", "345", "6789012", "3"}, {"empty"}, {"b", "4567"}} {
		err := entries.Cut(entry[0], func(to io.Writer) (err error) {
			for _, row := range entry[1:] {
				_, failure := io.WriteString(to, row)
				err = errors.Join(err, failure)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	var got []string
	reader := tar.NewReader(&file)
	for header, err := reader.Next(); err == nil; header, err = reader.Next() {
		content, _ := io.ReadAll(reader)
		got = append(got, header.Name+"="+string(content))
	}
	if want := []string{"a=12345", "a=6789012", "a=3", "b=4567"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
