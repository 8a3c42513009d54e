package status

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/standard"
)

// ofStandard finds the branches that have refused a version, or have changed head office's files.
func (s Survey) ofStandard(ctx context.Context, _ time.Time) (findings []Finding, err error) {
	standings, err := standard.Registry{Project: s.Project, Control: s.Stores.Control}.Standings(ctx)
	for _, branch := range standings {
		if refused := branch.Refused; refused != nil {
			findings = append(findings, Finding{Kind: "branch", Name: branch.Branch, Topic: "standard", State: Warning, At: refused.Since, Occasion: fmt.Sprint(refused.Version),
				Detail: refused.Error(), Advice: "decant standard status"})
		}
		if len(branch.Changed) > 0 {
			findings = append(findings, Finding{Kind: "branch", Name: branch.Branch, Topic: "local changes", State: Idle,
				Detail: message.Text("standard.changed_locally", "files", strings.Join(branch.Changed, ", "))})
		}
	}
	return findings, err
}
