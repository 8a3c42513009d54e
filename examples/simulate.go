package examples

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync"
	"time"

	"github.com/decant-etl/decant/internal/base/hj212"
)

// Simulate plays the separators of the oil-water example until the context ends. Each uploads its
// readings by HJ 212 at this interval, and acknowledged is called for each reply, from several goroutines.
func Simulate(ctx context.Context, address string, zone *time.Location, every time.Duration, acknowledged func()) {
	var devices sync.WaitGroup
	for i, s := range generateRestaurants(files{}, cityRandom()) {
		devices.Go(func() {
			random, sender := rand.New(rand.NewPCG(uint64(i), uint64(time.Now().Unix()))), &hj212.Sender{Address: address, MN: s.id, Password: "123456"}
			defer sender.Close()
			for wait := rand.N(every); ; wait = every {
				select {
				case <-ctx.Done():
					return
				case <-time.After(wait):
				}
				now := time.Now().In(zone)
				if sender.Upload(ctx, now, s.factors(now, random)) == nil {
					acknowledged()
				}
			}
		})
	}
	devices.Wait()
}

// factors has a sensor's fault in one reading of a hundred.
func (s separator) factors(at time.Time, random *rand.Rand) string {
	s.cubicMetres = false
	cells := s.reading(at, random)
	if random.IntN(100) == 0 {
		cells[2] = "-999"
	}
	litresAnHour, _ := strconv.ParseFloat(cells[3], 64)
	return fmt.Sprintf("w22001-Rtd=%s;w00000-Rtd=%.3f;w01010-Rtd=%s", cells[2], litresAnHour/3600, cells[4])
}
