package project

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// trees belong to a project with all that is in them: head office's standard, what a branch has of it, and the templates of reports.
var trees = []string{"standard", "standards", "templates"}

// AllFiles lists what it takes to have the same project in another folder: Files, the trees, and the files within its folder that definitions name.
// Sources and secrets are left out. decant.yaml comes last, so that a folder which is being filled is no project yet.
func (p *Project) AllFiles() ([]string, error) {
	names := p.Files()[1:]
	for _, tree := range trees {
		err := fs.WalkDir(os.DirFS(p.Path(tree)), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), ".") {
				return fs.SkipDir
			}
			names = append(names, path.Join(tree, name))
			return err
		})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%s: %w", tree, err)
		}
	}
	for _, report := range p.Reports {
		names = append(names, path.Clean(report.Template))
	}
	for _, c := range p.Connections {
		names = append(names, path.Clean(c.CAFile), path.Clean(c.KnownHosts))
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		info, err := os.Stat(p.Path(name))
		return !filepath.IsLocal(name) || errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular()
	})
	slices.Sort(names)
	return append(slices.Compact(names), File), nil
}

// Digest stands for the definitions as they were read, with values and components in place, whichever files those came from.
func (p *Project) Digest() string {
	hash := sha256.New()
	for _, d := range slices.SortedStableFunc(slices.Values(p.documents), func(a, b *document) int { return cmp.Compare(a.file, b.file) }) {
		_, _ = io.WriteString(hash, d.file)
		writeNode(hash, d.root)
	}
	for _, f := range slices.SortedFunc(slices.Values(p.Feeds), func(a, b *Feed) int { return cmp.Compare(a.Name, b.Name) }) {
		if f.Model != nil {
			_, _ = fmt.Fprintf(hash, "%q", f.Model.Query.Text)
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

func writeNode(to io.Writer, node *yaml.Node) {
	_, _ = fmt.Fprintf(to, "%d %q %d;", node.Kind, node.Value, len(node.Content))
	for _, child := range node.Content {
		writeNode(to, child)
	}
}
