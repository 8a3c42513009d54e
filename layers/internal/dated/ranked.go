package dated

import (
	"slices"

	"github.com/decant-etl/decant/internal/store/control"
)

// Ranked lists the standing files as their rows rank, the lowest first.
func (d *Deliveries) Ranked() (places []control.Place) {
	for _, file := range slices.SortedFunc(slices.Values(d.files), d.compare) {
		if file.Status == control.Published {
			places = append(places, file.Place)
		}
	}
	return places
}
