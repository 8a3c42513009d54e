package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/decant-etl/decant/internal/testenv/servers"
)

func init() { benchmarks["api"] = benchAPI }

// apiClient asks one server for the KPI payments.
type apiClient struct {
	http.Client
	root, token string
}

// count gives the sum of the measure txns over an answer's rows.
func (c *apiClient) count(ctx context.Context, query string) (txns int64, err error) {
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, c.root+"/api/v1/kpis/payments?"+query, nil)
	request.Header.Set("Authorization", "Bearer "+c.token)
	response, err := c.Do(request)
	if err != nil {
		return 0, err
	}
	body, err := io.ReadAll(response.Body)
	if err = errors.Join(err, response.Body.Close()); err != nil || response.StatusCode != http.StatusOK {
		return 0, fmt.Errorf("%s: %s %s: %w", query, response.Status, body, err)
	}
	var answer struct{ Data []struct{ Txns int64 } }
	err = json.Unmarshal(body, &answer)
	for _, row := range answer.Data {
		txns += row.Txns
	}
	if err == nil && txns == 0 {
		err = fmt.Errorf("%s counts nothing", query)
	}
	return txns, err
}

// steady starts requests at a fixed rate, however slowly they are answered, and gives each one's time from when it was due.
func steady(perSecond, seconds int, request func(n int) error) (milliseconds []float64, err error) {
	var mu sync.Mutex
	var requests sync.WaitGroup
	start, places := time.Now(), make(chan struct{}, 256)
	for n := range perSecond * seconds {
		due := start.Add(time.Duration(n) * time.Second / time.Duration(perSecond))
		time.Sleep(time.Until(due))
		places <- struct{}{}
		requests.Go(func() {
			failure := request(n)
			<-places
			mu.Lock()
			defer mu.Unlock()
			milliseconds = append(milliseconds, millisecondsSince(due))
			if failure != nil {
				err = failure
			}
		})
	}
	requests.Wait()
	return milliseconds, err
}

func p95(samples []float64) float64 {
	return slices.Sorted(slices.Values(samples))[len(samples)*95/100]
}

// question is another for each number: a year by month, a month by day, or a month by channel, for one organisation.
func question(n int) string {
	org, month := n%200, time.Date(2023, time.Month(1+n/600%24), 1, 0, 0, 0, 0, time.UTC)
	options, months := []string{"grain=month&compare=yoy", "grain=day", "by=channel&compare=pop"}[n%3], []int{12, 1, 1}[n%3]
	return fmt.Sprintf("measures=txns,amount&%s&from=%s&to=%s&where=org_id=O%03d", options,
		month.AddDate(0, 1-months, 0).Format(time.DateOnly), month.AddDate(0, 1, -1).Format(time.DateOnly), org)
}

// benchAPI asks `decant serve` for KPIs over three years of history.
func benchAPI(ctx context.Context, b *bench) (err error) {
	const seconds = 10
	files := paymentsProject()
	files["decant.yaml"] = "name: bench\ntimezone: Asia/Shanghai\napi: {rate: 100000}\n"
	s, err := b.newCardSite(ctx, files)
	if err != nil {
		return err
	}
	defer s.close()
	if err := s.inventHistory(ctx, b.rows(50_000_000)); err != nil {
		return err
	} else if _, err := s.decant(ctx, "kpi", "rebuild"); err != nil {
		return err
	}
	token, err := s.token(ctx, "--role", "analyst")
	address, failure := servers.FreeAddress()
	if err := errors.Join(err, failure); err != nil {
		return err
	}
	_, stop, err := s.serve(ctx, address)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stop()) }()
	c := &apiClient{http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 256}}, "http://" + address, token}
	var different, repeated []float64
	for round := range b.rounds {
		for _, kind := range []struct {
			perSecond int
			query     func(n int) string
			results   *[]float64
		}{
			{50, func(n int) string { return question(round*50*seconds + n) }, &different},
			{2000, func(n int) string { return question(n % 20) }, &repeated},
		} {
			times, err := steady(kind.perSecond, seconds, func(n int) error {
				_, err := c.count(ctx, kind.query(n))
				return err
			})
			*kind.results = append(*kind.results, p95(times))
			if err != nil {
				return err
			}
		}
	}
	b.atMost("p95 of 50 different requests a second", different, "ms", 100)
	b.atMost("p95 of 2,000 repeated requests a second", repeated, "ms", 100)
	return b.askDuringLoad(ctx, s, c)
}

// askDuringLoad demands that every answer counts the rows from before the load, or those from after it.
func (b *bench) askDuringLoad(ctx context.Context, s *site, c *apiClient) error {
	path := filepath.Join(s.dir, "more.csv")
	want, err := cards{first: 1000, rows: b.rows(1_000_000), from: newYear, days: 91}.write(path)
	if err != nil {
		return err
	}
	var asked atomic.Int64
	// Each request has another last day, so that none is answered from the cache.
	total := func() (int64, error) {
		return c.count(ctx, "measures=txns&from=2024-01-01&to="+time.Date(2025, 1, int(asked.Add(1)), 0, 0, 0, 0, time.UTC).Format(time.DateOnly))
	}
	before, err := total()
	if err != nil {
		return err
	}
	loaded := make(chan error, 1)
	go func() {
		_, err := s.load(ctx, want.Counts, "load", "cards", path)
		loaded <- err
	}()
	var times []float64
	var seen sync.Map
	for len(loaded) == 0 && err == nil {
		var more []float64
		more, err = steady(10, 1, func(int) error {
			txns, err := total()
			seen.Store(txns, true)
			return err
		})
		times = append(times, more...)
	}
	err = errors.Join(err, <-loaded)
	after, failure := total()
	for txns := range seen.Range {
		if txns != before && txns != after || after == before {
			err = errors.Join(err, fmt.Errorf("an answer counted %d, with %d before the load and %d after it", txns, before, after))
		}
	}
	b.note(fmt.Sprintf("p95 of %d requests during a load; all whole", len(times)), []float64{p95(times)}, "ms")
	return errors.Join(err, failure)
}
