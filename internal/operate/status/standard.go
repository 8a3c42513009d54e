package status

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/standard"
	"github.com/decant-etl/decant/internal/project"
)

// ofStandard finds the branches that have refused a version, or differ from head office in their files or settings.
func (s Survey) ofStandard(ctx context.Context, _ time.Time) (findings []Finding, err error) {
	standings, err := standard.Registry{Project: s.Project, Control: s.Stores.Control}.Standings(ctx)
	for _, branch := range standings {
		if refused := branch.Refused; refused != nil {
			findings = append(findings, Finding{Kind: "branch", Name: branch.Branch, Topic: "standard", State: Warning, At: refused.Since, Occasion: fmt.Sprint(refused.Version),
				Detail: refused.Error(), Advice: "decant standard status"})
		}
		if slices.Contains(branch.Changed, project.File) {
			findings = append(findings, Finding{Kind: "branch", Name: branch.Branch, Topic: "settings", State: Idle,
				Detail: message.Text("standard.settings_differ", "file", project.File), Advice: "decant standard definitions " + branch.Branch})
		}
		if changed := slices.DeleteFunc(branch.Changed, func(file string) bool { return file == project.File }); len(changed) > 0 {
			findings = append(findings, Finding{Kind: "branch", Name: branch.Branch, Topic: "local changes", State: Idle,
				Detail: message.Text("standard.changed_locally", "files", strings.Join(changed, ", "))})
		}
	}
	return findings, err
}
