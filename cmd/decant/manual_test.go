package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const repository = "../.."

// manualPages has the text of the README, the manual and the examples' READMEs, by their paths in the repository.
func manualPages(t *testing.T) map[string]string {
	pages := map[string]string{}
	for _, pattern := range []string{"README*.md", "docs/*.md", "examples/*/README.md"} {
		paths, err := filepath.Glob(filepath.Join(repository, pattern))
		if len(paths) == 0 {
			t.Fatalf("no page is %s: %v", pattern, err)
		}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			must(t, err)
			pages[strings.TrimPrefix(path, repository+"/")] = string(text)
		}
	}
	return pages
}

var (
	fencedBlock  = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	codeSpan     = regexp.MustCompile("`([^`\n]+)`")
	pageLink     = regexp.MustCompile(`\]\(([^):#]*)(#[^)]+)?\)`)
	pageHeading  = regexp.MustCompile(`(?m)^#+ (.+)$`)
	notInAnchors = regexp.MustCompile(`[^\pL\pN _-]`)
)

func prose(page string) string { return fencedBlock.ReplaceAllString(page, "") }

func anchors(page string) (found []string) {
	for _, heading := range pageHeading.FindAllStringSubmatch(prose(page), -1) {
		found = append(found, "#"+strings.ReplaceAll(notInAnchors.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return found
}

func TestManualLinksLeadSomewhere(t *testing.T) {
	t.Parallel()
	pages := manualPages(t)
	for name, page := range pages {
		for _, link := range pageLink.FindAllStringSubmatch(codeSpan.ReplaceAllString(prose(page), ""), -1) {
			target, anchor := name, link[2]
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(name), link[1])
			}
			if _, err := os.Stat(filepath.Join(repository, target)); err != nil || anchor != "" && !slices.Contains(anchors(pages[target]), anchor) {
				t.Errorf("%s links to %s%s, which is not there", name, target, anchor)
			}
		}
		if strings.HasPrefix(name, "docs/") && !strings.Contains(pages["README.md"], "("+name+")") {
			t.Errorf("the README does not list %s", name)
		}
	}
}

// manualBlock is YAML in the manual, whose first comment may be its path.
var manualBlock = regexp.MustCompile("(?ms)^```yaml\n(?:# (\\S+)\n)?(.*?)^```$")
