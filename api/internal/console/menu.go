package console

import (
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/operate/access"
)

// entry is a link of the menu. Icon is the path of a drawing of 20 by 20.
type entry struct {
	Path, Label, Icon string
	Current           bool
}

type section struct {
	Heading string
	Entries []entry
}

// may and mayAll only decide what is offered. The service decides what is allowed.
func (r *request) may(role string) bool    { return r.user.Who.Has(role) }
func (r *request) mayAll(role string) bool { return r.may(role) && !r.user.Who.Limited() }

func (r *request) menu() []section {
	top, _, _ := strings.Cut(r.here[1:], "/")
	if owner := map[string]string{"runs": "jobs", "editor": "files", "model-editor": "models", "plan": "files"}[top]; owner != "" {
		top = owner
	}
	sections := []section{{}, {Heading: r.t("Set-up")}}
	add := func(to int, offered bool, path, label, icon string) {
		if offered {
			sections[to].Entries = append(sections[to].Entries, entry{"/" + path, label, icon, path == top})
		}
	}
	add(0, r.may(access.Operator), "", r.t("Today"), "M3 10l7-7 7 7M5 8.5V17h10V8.5")
	add(0, r.may(access.Analyst) && len(r.user.Reports.Visible()) > 0, "reports", r.t("Reports"), "M4 3h12v14H4zM7 14v-3M10 14V7M13 14V9")
	add(0, r.may(access.Analyst), "kpis", r.t("KPIs"), "M3 3v14h14M6 13l3-4 3 2 4-6")
	add(0, r.may(access.Analyst), "alerts", r.t("Alerts"), "M5 14V9a5 5 0 0110 0v5l1.5 1.5h-13zM8.5 17.5h3")
	add(0, r.may(access.Regulator), "rejects", r.t("Rejects"), "M10 3l8 14H2zM10 8.5v3.5M10 14.3v.2")
	add(0, r.may(access.Regulator), "quality", r.t("Data quality"), "M10 3a7 7 0 100 14 7 7 0 000-14M7 10l2 2 4-4")
	add(0, r.may(access.Regulator), "batches", r.t("Batches"), "M10 3l7 3.5-7 3.5-7-3.5zM3 10l7 3.5 7-3.5M3 13.5l7 3.5 7-3.5")
	add(0, r.may(access.Operator) && len(r.user.Project.Approval) > 0, "approvals", r.t("Approvals"), "M2 11l3.5 3.5L13 6M10 13l1.5 1.5L18 7")
	add(0, len(r.user.Batches.Uploadable()) > 0, "upload", r.t("Upload"), "M10 13V3M6 7l4-4 4 4M3 13v4h14v-4")
	add(0, r.may(access.Regulator), "days", r.t("Calendar"), "M3 5h14v12H3zM3 9h14M7 3v4M13 3v4")
	add(0, r.may(access.Operator), "models", r.t("Models"), "M3 3h5v5H3zM3 12h5v5H3zM12 7.5h5v5h-5zM8 5.5h2v9H8M10 10h2")
	add(0, r.mayAll(access.Operator), "sql", "SQL", "M3 4h14v12H3zM6 8l2.5 2L6 12M10.5 12.5H14")
	add(0, r.mayAll(access.Operator), "jobs", r.t("Jobs"), "M10 3a7 7 0 100 14 7 7 0 000-14M10 6v4l3 2")
	add(0, r.may(access.Analyst), "catalogue", r.t("Catalogue"), "M10 5C8 3.5 5 3.5 3 4v12c2-.5 5-.5 7 1 2-1.5 5-1.5 7-1V4c-2-.5-5-.5-7 1v12")
	add(0, true, "reference", r.t("API reference"), "M7 6l-4 4 4 4M13 6l4 4-4 4")
	add(1, r.mayAll(access.Admin), "connections", r.t("Connections"), "M7 3v4M13 3v4M5 7h10v3a5 5 0 01-10 0zM10 15v3")
	add(1, r.mayAll(access.Admin), "files", r.t("Definitions"), "M5 3h7l3 3v11H5zM8 10h4M8 13h4")
	add(1, r.mayAll(access.Operator) && (len(r.user.Project.Branches.Names) > 0 || r.user.Project.HeadOffice != nil), "standard", r.t("Standard"), "M8 3h4v4H8zM3 13h4v4H3zM13 13h4v4h-4zM10 7v3M5 13v-3h10v3")
	add(1, r.may(access.Operator), "dictionaries", r.t("Dictionaries"), "M3 4h14v12H3zM3 8h14M8 8v8")
	add(1, r.may(access.Operator), "archive", r.t("Archive"), "M3 4h14v4H3zM4 8v8h12V8M8 11h4")
	add(1, r.may(access.Admin), "users", r.t("Users"), "M10 3a3 3 0 100 6 3 3 0 000-6M4 17c0-7 12-7 12 0")
	add(1, r.may(access.Admin), "tokens", r.t("Tokens"), "M7 10a3.5 3.5 0 100 7 3.5 3.5 0 000-7M9.5 11L17 3.5M14.5 6l2 2")
	add(1, r.mayAll(access.Admin), "audit", r.t("Audit trail"), "M10 3l6 2v5c0 4-3 6-6 7-3-1-6-3-6-7V5zM7.5 10l2 2 3-4")
	return slices.DeleteFunc(sections, func(s section) bool { return s.Entries == nil })
}
