package examples

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/project"
)

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// writeSettings writes decant.yaml, with the folder's name if a project may have that.
func writeSettings(into files, dir string, zone *time.Location) {
	absolute, _ := filepath.Abs(dir)
	name := strings.Trim(notInName.ReplaceAllString(strings.ToLower(filepath.Base(absolute)), "_"), "_")
	if project.CheckProjectName(name) != nil {
		name = "warehouse"
	}
	into[project.File] = fmt.Appendf(nil, "name: %s\ntimezone: %s   # of zoneless times and KPI periods; it cannot change after the first load\n", name, zone)
}
