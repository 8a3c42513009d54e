package project

import (
	"cmp"
	"slices"
	"time"
)

// RejectSending is a step that sends each organisation its own open rejects, as a workbook to correct.
type RejectSending struct {
	Feed    string         `yaml:"feed"`
	ForEach string         `yaml:"for_each"`
	Send    []*Destination `yaml:"send"`
	// Rest gets the rejects that have no organisation, or whose organisation has no address.
	Rest []*Destination `yaml:"rest"`
	// Remind is the least time between two reminders.
	Remind Span `yaml:"remind"`
}

const wholeDay = Span(24 * time.Hour)

// RemindDays is Remind in days of the calendar.
func (r *RejectSending) RemindDays() int { return int(r.Remind / wholeDay) }

// resolveSendRejects gives the step its feed, and after it the dictionaries of addresses.
func (s *JobStep) resolveSendRejects(p *Project, d *document) error {
	r, path := s.SendRejects, s.path+"."+string(SendRejectsStep)
	if r.Feed == "" || r.ForEach == "" || len(r.Send) == 0 {
		return Usage("correction.sending_incomplete")
	} else if r.Remind = cmp.Or(r.Remind, wholeDay); r.Remind%wholeDay != 0 {
		return Usage("correction.remind_invalid")
	}
	feed, err := p.Feed(r.Feed)
	if err != nil {
		return err
	} else if err := feed.CheckGrouping(r.ForEach); err != nil {
		return err
	}
	p.checkDestinations(d, path+".send", r.Send, true)
	p.checkDestinations(d, path+".rest", r.Rest, false)
	s.Feeds = []*Feed{feed}
	for _, to := range r.Send {
		if to != nil && to.ByOrganisation() && !slices.Contains(s.Feeds, to.Dictionary) {
			s.Feeds = append(s.Feeds, to.Dictionary)
		}
	}
	return nil
}
