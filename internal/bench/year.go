package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/testenv/servers"
)

func init() { benchmarks["year"] = benchYear }

// ageLedger repeats the stream's only batch so many times over the last year, in the ledger alone. Passed KPI tests are kept for 90 days.
const ageLedger = `
	UPDATE batches SET started_at = now() - interval '365 days' WHERE feed = 'water';
	INSERT INTO batches (feed, kind, mode, status, attempt, actor, feed_version, dictionaries, fingerprint, counts, timings, started_at, ended_at)
	SELECT feed, kind, mode, status, n, actor, feed_version, dictionaries, fingerprint, counts, timings, at, at
	FROM batches, generate_series(2, %[1]d) AS n, LATERAL (SELECT started_at + interval '365 days' * (n - 1) / %[1]d AS at) AS start WHERE feed = 'water' ORDER BY n;
	INSERT INTO batch_files (batch, number, feed, name, sha256, size, stamp, status, counts, details)
	SELECT b.id, 0, f.feed, f.name || b.id, f.sha256, f.size, f.stamp, f.status, f.counts, f.details FROM batch_files f JOIN batches b USING (feed) WHERE feed = 'water' AND b.attempt > 1;
	INSERT INTO changed_days SELECT feed, attempt, ARRAY[(started_at AT TIME ZONE 'Asia/Shanghai')::date] FROM batches WHERE feed = 'water' AND attempt > 1;
	INSERT INTO kpi_tests (kpi, test, batch, checked, failures, seconds, ran_at)
	SELECT kpi, test, b.id, checked, failures, seconds, b.started_at FROM kpi_tests, batches b WHERE b.feed = 'water' AND b.started_at > now() - interval '90 days';
	UPDATE feeds SET last_attempt = %[1]d WHERE name = 'water';
	ANALYZE`

// age gives the stream a year's ledger, and times the expiry that folds it.
func (t *trickle) age(ctx context.Context, batches int) (seconds float64, entries int64, err error) {
	ledger := t.Control.Handle()
	defer func() { _ = ledger.Close() }()
	if _, err := ledger.ExecContext(ctx, fmt.Sprintf(ageLedger, batches)); err != nil {
		return 0, 0, err
	} else if _, err := t.step(ctx); err != nil {
		return 0, 0, err
	}
	start := time.Now()
	if _, err := t.app.Archiver.Expire(ctx, start, false); err != nil {
		return 0, 0, err
	}
	seconds = time.Since(start).Seconds()
	var read int
	err = ledger.QueryRowContext(ctx, `SELECT count(*), sum((counts->>'read')::bigint) FROM batches WHERE feed = 'water'`).Scan(&entries, &read)
	if want := (batches + 1) * packetsPerBatch * factorsPerPacket; err == nil && read != want {
		err = fmt.Errorf("the folded ledger has read %d rows, and should have %d", read, want)
	}
	if err == nil && entries > int64(batches)/4+400 {
		err = fmt.Errorf("%d of %d batches have kept their entries", entries, batches)
	}
	// A site has had months in which to do this.
	_, fault := ledger.ExecContext(ctx, "VACUUM ANALYZE")
	return seconds, entries, errors.Join(err, fault)
}

// console starts a server and logs in. Each call of today then gives the seconds that this page takes.
func (t *trickle) console(ctx context.Context) (today func() (float64, error), stop func() error, err error) {
	var users []struct{ Password string }
	added, err := t.decant(ctx, "user", "add", "me", "--role", "admin")
	address, fault := servers.FreeAddress()
	if err := errors.Join(err, fault, json.Unmarshal(added.stdout, &users)); err != nil {
		return nil, nil, err
	}
	if _, stop, err = t.serve(ctx, address); err != nil {
		return nil, nil, err
	}
	jar, _ := cookiejar.New(nil) // it fails for no options
	open := func(method, path, form string) (float64, error) {
		start := time.Now()
		request, _ := http.NewRequestWithContext(ctx, method, "http://"+address+path, strings.NewReader(form))
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		response, err := (&http.Client{Jar: jar}).Do(request)
		if err != nil {
			return 0, err
		}
		page, err := io.ReadAll(response.Body)
		if response.StatusCode != http.StatusOK || !strings.Contains(string(page), "water") {
			err = fmt.Errorf("%s answers %s without the feed", path, response.Status)
		}
		return time.Since(start).Seconds(), errors.Join(err, response.Body.Close())
	}
	if _, err := open(http.MethodPost, "/login", url.Values{"name": {"me"}, "password": {users[0].Password}}.Encode()); err != nil {
		return nil, nil, errors.Join(err, stop())
	}
	return func() (float64, error) { return open(http.MethodGet, "/", "") }, stop, nil
}

// againstYoung has the old side, which is 0, and the young one take turns at some work.
func (b *bench) againstYoung(what string, work func(side int) (seconds float64, err error)) error {
	const turns = 10
	var times, ratios []float64
	for range b.rounds {
		var seconds [2][]float64
		for i := range 2 * turns {
			took, err := work(i % 2)
			if err != nil {
				return err
			}
			seconds[i%2] = append(seconds[i%2], took)
		}
		times, ratios = append(times, median(seconds[0])), append(ratios, median(seconds[0])/median(seconds[1]))
	}
	b.note(what+" after a year", times, "s")
	b.atMost("against a young stream's", ratios, "times", 1.3)
	return nil
}

// benchYear compares a stream whose ledger has a batch for each 5 seconds of a year with one that has just begun.
func benchYear(ctx context.Context, b *bench) error {
	var sides [2]*trickle
	for i := range sides {
		t, err := b.newTrickle(ctx)
		if err != nil {
			return err
		}
		defer t.close()
		if _, err := t.step(ctx); err != nil {
			return err
		}
		sides[i] = t
	}
	batches := b.rows(365 * 24 * 3600 / 5)
	folding, entries, err := sides[0].age(ctx, batches)
	if err != nil {
		return err
	}
	b.note(fmt.Sprintf("folding %d batches into %d entries", batches, entries), []float64{folding}, "s")
	err = errors.Join(b.againstYoung("a small batch", func(side int) (float64, error) { return sides[side].step(ctx) }),
		b.againstYoung("status", func(side int) (float64, error) {
			used, err := sides[side].decant(ctx, "status")
			return used.seconds, err
		}))
	var pages [2]func() (float64, error)
	for i := 0; i < len(sides) && err == nil; i++ {
		var stop func() error
		if pages[i], stop, err = sides[i].console(ctx); err == nil {
			defer func() { _ = stop() }()
		}
	}
	if err != nil {
		return err
	}
	return b.againstYoung("Today", func(side int) (float64, error) { return pages[side]() })
}
