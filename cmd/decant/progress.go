package main

import (
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/decant-etl/decant/internal/feed/feedtx"
)

// progressDelay keeps the bar from flashing up for a short load.
const progressDelay = 300 * time.Millisecond

// progress draws a bar for the batch that is being loaded.
type progress struct {
	out         io.Writer
	rows, bytes atomic.Int64
	step        atomic.Pointer[string]
	finish      func()
}

// newProgress gives nil unless out is a terminal.
func newProgress(out io.Writer) feedtx.Progress {
	if file, ok := out.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		return nil
	}
	return &progress{out: out}
}

func (p *progress) Start(feed string, size int64) {
	p.rows.Store(0)
	p.bytes.Store(0)
	p.Step("read")
	stop, stopped := make(chan struct{}), make(chan struct{})
	p.finish = func() {
		close(stop)
		<-stopped
	}
	go func() {
		defer close(stopped)
		p.draw(feed, size, stop)
	}()
}

func (p *progress) draw(feed string, size int64, stop <-chan struct{}) {
	start := time.Now()
	// The bar is one byte short of full until the batch ends, or the library would stop drawing it.
	bar := progressbar.NewOptions64(size+1, progressbar.OptionSetWriter(p.out), progressbar.OptionSetWidth(20),
		progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(true))
	for wait := progressDelay; ; wait = 100 * time.Millisecond {
		select {
		case <-stop:
			_ = bar.Clear()
			return
		case <-time.After(wait):
		}
		rows := p.rows.Load()
		_ = bar.Set64(min(p.bytes.Load(), size))
		bar.Describe(fmt.Sprintf("%s: %-6s %s rows, %s rows/s", feed, *p.step.Load(),
			humanize.Comma(rows), humanize.Comma(int64(float64(rows)/time.Since(start).Seconds()))))
	}
}

func (p *progress) Advance(rows, bytes int64) {
	p.rows.Add(rows)
	p.bytes.Add(bytes)
}

func (p *progress) Step(name string) { p.step.Store(&name) }

func (p *progress) Finish() { p.finish() }
