package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/decant-etl/decant/internal/app"
	"github.com/decant-etl/decant/internal/base/hj212"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/testenv/servers"
	"github.com/decant-etl/decant/kpi"
)

func init() { benchmarks["stream"] = benchStream }

const factorsPerPacket = 20

// waterProject is a keyed stream of HJ 212 with a lookup and a KPI.
func waterProject(address string) map[string]string {
	var factors []string
	for i := range factorsPerPacket {
		factors = append(factors, fmt.Sprintf("[w%05d, factor %[1]d]", i))
	}
	return map[string]string{
		"dictionaries/factors.yaml": "columns: [{name: code, type: string}, {name: factor, type: string}]\nkey: code\nrows: [" + strings.Join(factors, ", ") + "]",
		"kpis/water.yaml":           "feed: water\ndimensions: [factor]\nmeasures: [{name: readings, count: '*'}, {name: mean, avg: value}]",
		"feeds/water.yaml": "source: {listen: '" + address + `'}
columns:
  - {name: device, from: MN, type: string}
  - {name: at, from: DataTime, type: datetime}
  - {name: code, from: factor, type: string}
  - {name: value, from: Rtd, type: decimal, scale: 2}
key: [device, at, code]
time: at
lookups: [{dictionary: factors, match: code, take: factor}]`,
	}
}

func factorsAt(n int) string {
	factors := make([]string, factorsPerPacket)
	for i := range factors {
		factors[i] = fmt.Sprintf("w%05d-Rtd=%d.%02d", i, (n+i)%500, n%100)
	}
	return strings.Join(factors, ";")
}

// open opens the site's project in this process.
func (s *site) open(ctx context.Context) (*app.App, error) {
	p, err := project.Load(s.dir)
	if err != nil {
		return nil, err
	}
	return app.New(ctx, p, s.Stores, feedtx.Options{}, nil)
}

func readingsIn(ctx context.Context, a *app.App) (int64, error) {
	answer, err := a.KPIs.Query(ctx, a.Project.KPIs[0], kpi.Request{Measures: []string{"readings"}})
	if err != nil || len(answer.Rows) == 0 {
		return 0, err
	}
	return strconv.ParseInt(answer.Rows[0][0].Text, 10, 64)
}

// benchStream has devices each send a packet a second to `decant serve`, and times how long an acknowledged reading takes to show in a KPI.
func benchStream(ctx context.Context, b *bench) (err error) {
	const seconds = 60
	address, err := servers.FreeAddress()
	if err != nil {
		return err
	}
	s, err := b.newSite(ctx, waterProject(address))
	if err != nil {
		return err
	}
	defer s.close()
	if _, err := s.decant(ctx, "run"); err != nil {
		return err
	}
	a, err := s.open(ctx)
	if err != nil {
		return err
	}
	web, err := servers.FreeAddress()
	if err != nil {
		return err
	}
	server, stop, err := s.serve(ctx, web)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stop()) }()

	ctx, cancel := context.WithTimeout(ctx, 4*seconds*time.Second)
	defer cancel()
	devices, start := b.rows(1000), time.Now().Add(2*time.Second)
	var acknowledged atomic.Int64
	for i := range devices {
		go func() {
			sender := &hj212.Sender{Address: address, MN: fmt.Sprintf("%024d", i), Password: "123456"}
			defer sender.Close()
			for n := range seconds {
				at := start.Add(time.Duration(n)*time.Second + time.Duration(i)*time.Second/time.Duration(devices))
				time.Sleep(time.Until(at))
				if sender.Upload(ctx, at.In(a.Project.Zone), factorsAt(n+i)) == nil {
					acknowledged.Add(factorsPerPacket)
				}
			}
		}()
	}
	delays, sending, err := watchDelays(ctx, &acknowledged, int64(devices*seconds*factorsPerPacket), func() (int64, error) { return readingsIn(ctx, a) })
	if err := errors.Join(err, stop()); err != nil {
		return err
	}
	b.note(fmt.Sprintf("readings acknowledged, of %d devices over %d s", devices, seconds), []float64{float64(acknowledged.Load()) / 1000 / sending.Sub(start).Seconds()}, "thousand a second")
	b.note("from acknowledged to seen in a KPI", delays, "s")
	b.atMost("the longest of those", []float64{slices.Max(delays)}, "s", 10)
	b.atMost("the devices' delay at the end", []float64{sending.Sub(start).Seconds() - seconds}, "s", 1)
	b.note("the server's peak memory", []float64{peakOf(server)}, "MB")
	return nil
}

// watchDelays notes four times a second how many readings are acknowledged, and gives how long each such count took to be seen, and when the last was reached.
func watchDelays(ctx context.Context, acknowledged *atomic.Int64, all int64, seen func() (int64, error)) (delays []float64, sent time.Time, err error) {
	type count struct {
		readings int64
		at       time.Time
	}
	var waiting []count
	for visible := int64(0); visible < all; time.Sleep(250 * time.Millisecond) {
		if now := (count{acknowledged.Load(), time.Now()}); now.readings > 0 && sent.IsZero() {
			waiting = append(waiting, now)
			if now.readings == all {
				sent = now.at
			}
		}
		if visible, err = seen(); err != nil || visible > all {
			return nil, sent, errors.Join(err, ctx.Err(), fmt.Errorf("the KPI has %d of %d readings", visible, all))
		}
		for ; len(waiting) > 0 && waiting[0].readings <= visible; waiting = waiting[1:] {
			delays = append(delays, time.Since(waiting[0].at).Seconds())
		}
	}
	return delays, sent, nil
}
