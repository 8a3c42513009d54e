package alerts

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/decant-etl/decant/internal/operate/notify"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/kpi"
)

const (
	// A message to a chat has room for shortLetter bytes of lines, and any other for longLetter.
	shortLetter = 1000
	longLetter  = 100 << 10
	// mostLetters of each state go to a recipient at a time. The last one counts the groups that are left.
	mostLetters = 3
)

// wording words one alert's events in the project's language.
type wording struct {
	project *project.Project
	kpi     *project.KPI
	alert   *project.Alert
	// labels has, for each dimension of the alert, the words for its codes.
	labels []map[string]string
}

func (r Reader) wordingOf(ctx context.Context, k *project.KPI, a *project.Alert, events []event) (wording, error) {
	w := wording{r.Rows.Feeds.Project, k, a, nil}
	for at, name := range a.By {
		codes := map[string]bool{}
		for _, e := range events {
			codes[e.told.Group[at]] = true
		}
		labels, err := r.Rows.Feeds.Labels(ctx, w.project.DictionaryOf(k.Feed, name), codes)
		if err != nil {
			return w, err
		}
		w.labels = append(w.labels, labels)
	}
	return w, nil
}

// letter is a message with the events that it tells of.
type letter struct {
	notify.Message
	events []event
}

// letters puts what is over first, since a group's alert may have begun anew.
func (w wording) letters(events []event, format string) []letter {
	room := longLetter
	if format == project.SlackFormat || slices.Contains(project.RobotFormats, format) {
		room = shortLetter
	}
	only := func(firing bool) []event {
		return slices.DeleteFunc(slices.Clone(events), func(e event) bool { return e.told.Firing != firing })
	}
	return append(w.fill(only(false), Recovered, w.project.Localise("alert.recovered"), room), w.fill(only(true), Firing, w.project.Localise("alert.firing"), room)...)
}

func (w wording) fill(events []event, state, stateWord string, room int) (letters []letter) {
	title := fmt.Sprintf("[Decant %s] %s, %s: %s", strings.TrimSpace(w.project.Name+" "+w.project.Branch), cmp.Or(w.kpi.Label, w.kpi.Name), cmp.Or(w.alert.Label, w.alert.Name), stateWord)
	for len(events) > 0 {
		text, count := w.line(events[0]), 1
		for ; count < len(events); count++ {
			line := w.line(events[count])
			if len(text)+len(line) >= room {
				break
			}
			text += "\n" + line
		}
		if len(letters) == mostLetters-1 && count < len(events) {
			text, count = text+"\n"+w.project.Localise("alert.more", "count", len(events)-count), len(events)
		}
		m := notify.Message{Title: title, Subject: "alert " + w.kpi.Name + "/" + w.alert.Name, State: state, Detail: text}
		letters, events = append(letters, letter{m, events[:count]}), events[count:]
	}
	return letters
}

func (w wording) line(e event) string {
	p, group := w.project, w.group(e.told.Group)
	switch e.kind {
	case began:
		return group + w.past(e.past)
	case passed:
		return group + w.past(e.past) + " " + w.back(e.back)
	case ended:
		return group + w.back(e.back)
	}
	return group + p.Localise("alert.withdrawn", "period", w.period(e.told.Period))
}

func (w wording) past(j kpi.Judgement) string {
	p, limit := w.project, w.number(threshold(w.alert, j.Side).String())
	text := p.Localise("alert.above", "measure", w.measure(), "value", w.number(j.Value.Text), "period", w.period(j.Start), "threshold", limit)
	if j.Side == kpi.Below {
		text = p.Localise("alert.below", "measure", w.measure(), "value", w.number(j.Value.Text), "period", w.period(j.Start), "threshold", limit)
	}
	if w.alert.Periods > 1 {
		text += " " + p.Localise("alert.running", "periods", w.alert.Periods)
	}
	return text
}

func (w wording) back(j kpi.Judgement) string {
	var limits []string
	if w.alert.Min != nil {
		limits = append(limits, "≥ "+w.number(w.alert.Min.String()))
	}
	if w.alert.Max != nil {
		limits = append(limits, "≤ "+w.number(w.alert.Max.String()))
	}
	return w.project.Localise("alert.over", "measure", w.measure(), "value", w.number(j.Value.Text), "period", w.period(j.Start), "limits", strings.Join(limits, ", "))
}

// group is kept to one line, so that no value can pass for another alert.
func (w wording) group(values []string) string {
	if len(values) == 0 {
		return ""
	}
	parts := make([]string, len(values))
	for at, value := range values {
		dimension, _ := w.kpi.Dimension(w.alert.By[at]) // the project has checked it
		if label := w.labels[at][value]; label != "" {
			value = fmt.Sprintf("%.60s (%.60s)", label, value)
		}
		parts[at] = fmt.Sprintf("%s %.130s", cmp.Or(dimension.Label, dimension.Name), cmp.Or(value, "–"))
	}
	return strings.Join(strings.Fields(strings.Join(parts, ", ")), " ") + ": "
}

func (w wording) measure() string {
	m, _ := w.kpi.Measure(w.alert.Measure) // the project has checked it
	switch name := cmp.Or(m.Label, m.Name); w.alert.Change {
	case "pop":
		return w.project.Localise("alert.change_pop", "measure", name)
	case "yoy":
		return w.project.Localise("alert.change_yoy", "measure", name)
	default:
		return name
	}
}

// number gives a change as a percentage too.
func (w wording) number(digits string) string {
	if number, err := decimal.NewFromString(digits); err == nil && w.alert.Change != "" {
		return fmt.Sprintf("%s (%s%%)", digits, number.Shift(2))
	}
	return digits
}

func (w wording) period(start time.Time) string {
	if w.alert.Grain == "hour" {
		return start.In(w.project.Zone).Format("2006-01-02 15:04")
	}
	return start.In(w.project.Zone).Format(time.DateOnly)
}
