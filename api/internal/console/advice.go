package console

import (
	"regexp"
	"slices"
	"strings"
)

// command finds one that a sentence advises. Commands are spelled alike in every language.
var command = regexp.MustCompile("(?:run |use |运行 ?)?`decant ([^`]+)`|\\bdecant ([a-z][^`;,；，。）)\\n]*)")

// withButtons puts the console's own controls in the place of the commands that they stand for. Any other command stays.
func (l *language) withButtons(text string) string {
	if !strings.Contains(text, "decant ") && !strings.Contains(text, "--") {
		return text
	}
	text = command.ReplaceAllStringFunc(text, func(found string) string {
		parts := command.FindStringSubmatch(found)
		control := l.controlFor(parts[1] + parts[2])
		if control == "" {
			return found
		} else if strings.HasPrefix(found, "`") {
			return control
		}
		return l.t("use %v", control)
	})
	return strings.NewReplacer("release --replace", l.t("a release with “%v”", l.t("Withdraw earlier files of the same names"))).Replace(text)
}

// controlFor is empty for a command that the console has nothing for.
func (l *language) controlFor(typed string) string {
	page := func(name string) string { return l.t("the page %v", name) }
	button := func(label, name string) string { return l.t("“%v” on the page %v", label, name) }
	is := func(starts ...string) bool {
		return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(typed+" ", start+" ") })
	}
	switch {
	case strings.Contains(typed, "--dry-run"):
	case is("run") && strings.Contains(typed, "--date"):
		return button(l.t("Load this day"), l.t("Calendar"))
	case is("run"):
		return button(l.t("Load now"), l.t("Today"))
	case is("load"):
		return l.t("“%v” on the batch's page, or “%v”,", l.t("Load again"), l.t("Upload"))
	case is("model build"):
		return button(l.t("Build"), l.t("Models"))
	case is("reprocess") && strings.Contains(typed, "--stale"):
		return button(l.t("Mend"), l.t("Today"))
	case is("batches show"):
		return l.t("the batch's page")
	case is("batches"):
		return page(l.t("Batches"))
	case is("rejects"):
		return page(l.t("Rejects"))
	case is("dict"):
		return page(l.t("Dictionaries"))
	case is("jobs resume"):
		return l.t("the buttons of the job and its last run")
	case is("jobs"):
		return page(l.t("Jobs"))
	case is("connections test"):
		return button(l.t("Test"), l.t("Connections"))
	case is("archive restore"):
		return button(l.t("Restore"), l.t("Archive"))
	case is("archive list"):
		return page(l.t("Archive"))
	case is("rebuild", "drop"):
		return button(l.term(strings.Fields(typed)[0]), l.t("Plan"))
	case is("plan"):
		return page(l.t("Plan"))
	case is("token list"):
		return page(l.t("Tokens"))
	}
	return ""
}
