package examples

import (
	"fmt"
	"math/rand/v2"
	"time"
)

// generateUpkeep writes the devices' faults and cash loads, in a file for each month. No fault lasts past the end.
func generateUpkeep(into files, start, end time.Time) {
	random := rand.New(rand.NewPCG(5, 6))
	for day := start; day.Before(end); day = day.AddDate(0, 0, 1) {
		month := "/generated-" + day.Format("2006-01") + ".csv"
		for i := range 2 * len(machines) {
			device := fmt.Sprintf("%c%02d", "NS"[i/len(machines)], 1+i%len(machines))
			began := day.Add(time.Duration(random.IntN(24*60)) * time.Minute)
			if ended := began.Add(time.Duration(10+random.IntN(600)) * time.Minute); random.IntN(20) == 0 && day.YearDay()%2 == 0 && ended.Before(end) {
				into.addLine("inbox/faults"+month, "device_id,began,ended", fmt.Sprintf("%s,%s,%s\n", device, began.Format(time.DateTime), ended.Format(time.DateTime)))
			}
			if machines[i%len(machines)].kind == "ATM" && day.Weekday() == time.Friday {
				into.addLine("inbox/cash_loads"+month, "device_id,day,cash,charge", fmt.Sprintf("%s,%s,%d0000.00,30.00\n", device, day.Format(time.DateOnly), 4+random.IntN(5)))
			}
		}
	}
}
