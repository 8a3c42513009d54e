package examples

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"time"
)

const (
	restaurants  = 60
	readingEvery = 3 * time.Hour
)

// separator is one made-up device.
type separator struct {
	id string
	// oil and litres are its usual readings.
	oil, litres float64
	cubicMetres bool
}

// cityRandom is seeded, so that the simulator plays the separators that the files describe.
func cityRandom() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// generateOilWater writes one file of readings for each month up to yesterday.
func generateOilWater(into files, _ string, now time.Time) {
	random := cityRandom()
	separators := generateRestaurants(into, random)
	start, end := history(now)
	for at := start; at.Before(end); at = at.Add(readingEvery) {
		for _, s := range separators {
			into.addLine("inbox/generated-readings-"+at.Format("2006-01")+".csv", "设备编号,采集时间,含油量,流量,水温,液位,工况", spoil(s.reading(at, random), at, random))
		}
	}
}

func generateRestaurants(into files, random *rand.Rand) []separator {
	categoryOil := []float64{72, 64, 38, 46, 14}
	models := []struct {
		name    string
		residue float64
	}{{"GS-100", 1.15}, {"GS-200", 1}, {"AF-30", 0.7}}
	names, devices := "restaurant_id,restaurant,category_id,district_id\n", "device_id,model,restaurant_id\n"
	separators := make([]separator, restaurants)
	for i := range separators {
		category, model := random.IntN(len(categoryOil)), models[random.IntN(len(models))]
		separators[i] = separator{
			id: fmt.Sprintf("OW%04d", i+1), oil: categoryOil[category] * model.residue * (0.8 + 0.4*random.Float64()),
			litres: 200 + 900*random.Float64(), cubicMetres: model.name == "AF-30",
		}
		names += fmt.Sprintf("R%03d,Generated restaurant %[1]d,C%d,D%d\n", i+1, category+1, i%5+1)
		devices += fmt.Sprintf("%s,%s,R%03d\n", separators[i].id, model.name, i+1)
	}
	into["reference/generated-restaurants.csv"], into["reference/generated-devices.csv"] = []byte(names), []byte(devices)
	return separators
}

// reading follows mealtimes, the seasons, and a tank that is emptied every two weeks.
func (s separator) reading(at time.Time, random *rand.Rand) []string {
	busy := []float64{0.3, 0.1, 0.3, 0.7, 1.4, 0.8, 1.6, 1.1}[at.Hour()/3]
	winter := math.Cos(2 * math.Pi * float64(at.YearDay()-15) / 365)
	level := 15 + (at.YearDay()+int(s.litres))%14*6
	flow := fmt.Sprintf("%.0f", s.litres*busy*(0.8+0.4*random.Float64()))
	if s.cubicMetres {
		flow = fmt.Sprintf("%.3f", s.litres*busy*(0.8+0.4*random.Float64())/1000)
	}
	oil := s.oil * (0.5 + busy/2) * (1 + 0.15*winter) * (0.75 + float64(level)/200) * math.Exp(0.25*random.NormFloat64())
	return []string{
		s.id, at.Format(time.DateTime), fmt.Sprintf("%.1f", oil), flow,
		fmt.Sprintf("%.1f", 27-7*winter+4*busy+random.NormFloat64()), fmt.Sprint(level), "run",
	}
}

// spoil gives about one reading in forty a fault of the kind that devices and gateways make.
func spoil(cells []string, at time.Time, random *rand.Rand) string {
	switch fault := random.IntN(1000); {
	case fault < 3:
		return "" // the device was offline
	case fault < 7:
		cells[2] = "-999"
	case fault < 9:
		cells[2] = "6553.5"
	case fault < 11:
		cells[4] = "-999"
	case fault < 13:
		cells[0] = "OW9" + cells[0][3:]
	case fault < 14:
		cells[1] = at.AddDate(20, 0, 0).Format(time.DateTime)
	case fault < 15:
		cells = cells[:3]
	case fault < 19:
		cells[6] = "service"
	case fault < 21:
		cells[0], cells[1] = cells[0]+" ", at.Format("2006/1/2 15:04")
	case fault < 25:
		return strings.Repeat(strings.Join(cells, ",")+"\n", 2) // sent twice
	}
	return strings.Join(cells, ",") + "\n"
}
