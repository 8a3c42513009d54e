package stream

import "testing"

func TestAFilterTakesTheTopicsThatABrokerSendsForIt(t *testing.T) {
	for _, c := range []struct {
		filter, topic string
		want          bool
	}{
		{"city/+/+", "city/east/A", true}, {"city/+/+", "city/east", false}, {"city/+/+", "city/east/A/1", false}, {"city/+/+", "town/east/A", false},
		{"city/#", "city", true}, {"city/#", "city/east/A", true}, {"city/+", "city/", true}, {"+/+", "/a", true},
		{"$share/loaders/city/+", "city/east", true}, {"$share/loaders/city/+", "town/east", false}, {"$queue/city/+", "city/east", true},
	} {
		if got := matches(c.filter, c.topic); got != c.want {
			t.Errorf("%s takes %s: %v, want %v", c.filter, c.topic, got, c.want)
		}
	}
}
