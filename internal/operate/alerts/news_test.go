package alerts

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/kpi"
)

func march(day int) time.Time { return time.Date(2024, 3, day, 0, 0, 0, 0, time.UTC) }

// watchedOf reads a character for each day from 1 March: ! raised, + past the threshold but not raised, . within, ? unsettled, and a space for no value.
func watchedOf(days string) *kpi.Watched {
	w := &kpi.Watched{From: march(1), Previous: march(len(days) - 1), Horizon: march(len(days) + 1)}
	series := &kpi.Series{}
	for i, c := range days {
		if side, judged := map[rune]kpi.Side{'!': kpi.Above, '+': kpi.Above, '.': kpi.Within, '?': kpi.Unsettled}[c]; judged {
			series.Judgements = append(series.Judgements, kpi.Judgement{Start: march(i + 1), End: march(i + 2), Side: side, Raised: c == '!'})
			w.Series = []*kpi.Series{series}
		}
	}
	return w
}

func TestEachAlertIsToldOnceAndSoIsItsEnd(t *testing.T) {
	// Each story has the states that are looked at in turn, and what each look tells.
	for name, story := range map[string][][2]string{
		"it lasts and ends":         {{".!", "began 2"}, {".!!", ""}, {".!!.", "ended 4"}, {".!!..", ""}},
		"silence does not end it":   {{"!", "began 1"}, {"!  ", ""}, {"!  +", ""}, {"!  +.", "ended 5"}},
		"a running period":          {{".!", "began 2"}, {".?", ""}, {".!", ""}, {"..", "ended 2"}},
		"a late file mends it":      {{".!!", "began 3"}, {"...", "ended 3"}},
		"a late file raises it":     {{". .", ""}, {".!.", "passed 3"}},
		"an undo takes it back":     {{".!", "began 2"}, {".", "withdrawn 2"}, {".!", "began 2"}},
		"an undo takes all rows":    {{"!", "began 1"}, {"", "withdrawn 1"}},
		"an undo takes its end":     {{"!", "began 1"}, {"!.", "ended 2"}, {"!", "began 1"}},
		"a correction cuts the run": {{"++!", "began 3"}, {"+.+", "withdrawn 3"}},
		"much between two looks":    {{"!", "began 1"}, {"!.!.!", "ended 2, passed 4, began 5"}},
		"history is no news":        {{"!.!.............!", "began 17"}},
		"nor is a group long gone":  {{"!                ", ""}},
	} {
		t.Run(name, func(t *testing.T) {
			var told []control.AlertNotice
			for _, look := range story {
				for _, want := range []string{look[1], ""} {
					var got []string
					w := watchedOf(look[0])
					for _, e := range news(w, told, w.Horizon) {
						if told = []control.AlertNotice{e.told}; e.kind != lasts {
							got = append(got, fmt.Sprint([]string{began: "began", ended: "ended", passed: "passed", withdrawn: "withdrawn"}[e.kind], " ", e.told.Period.Day()))
						}
					}
					assert.Equal(t, strings.Join(got, ", "), want, "at %q", look[0])
				}
			}
		})
	}
}

func TestOldRowsTellOnlyOfWhatStillFires(t *testing.T) {
	events := news(watchedOf("!.!.!"), nil, march(1).AddDate(1, 0, 0))
	assert.Equal(t, len(events), 1)
	assert.Equal(t, events[0].kind, began)
}
