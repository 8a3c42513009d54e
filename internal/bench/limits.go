package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

func init() { benchmarks["limits"] = benchLimits }

const (
	// memoryCap is enforced by the kernel, on all writable memory of the process. The stores run outside it.
	memoryCap = 384 << 20
	// farPast is the size of most inputs, so that none of them fits under the cap.
	farPast        = 512 << 20
	refusalSeconds = 5
	// patience ends an attempt that is not refused.
	patience = 2 * time.Minute
)

// content writes an input without holding it.
type content func(io.Writer) error

// repeated is a head, a piece over and over up to a size, and a tail.
func repeated(head, piece string, size int, tail string) content {
	return func(w io.Writer) error {
		block := strings.Repeat(piece, max(1, min(size, 1<<16)/len(piece)))
		_, err := io.WriteString(w, head)
		for left := size; left > 0 && err == nil; left -= len(block) {
			_, err = io.WriteString(w, block)
		}
		if err == nil {
			_, err = io.WriteString(w, tail)
		}
		return err
	}
}

func (c content) save(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(c(file), file.Close())
}

// capped is a command that dies if it takes more than memoryCap.
func (s *site) capped(ctx context.Context, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, "sh", append([]string{"-c", `ulimit -d "$0" && exec "$@"`, strconv.Itoa(memoryCap >> 10), binary, "-C", s.dir}, args...)...)
}

// refusal is what became of an input past a limit.
type refusal struct {
	words              string
	seconds, megabytes float64
}

// refused prints a refusal's figures. Other words than those wanted fail the command, as a slow refusal does.
func (b *bench) refused(what, wanted string, got refusal) {
	if !strings.Contains(got.words, wanted) {
		b.missed = true
		fmt.Printf("  %-58s MISSED: it should say %q, and says %q\n", what, wanted, got.words[:min(len(got.words), 300)])
		return
	}
	if got.megabytes > 0 {
		what = fmt.Sprintf("%-48s %4.0f MB,", what, got.megabytes)
	}
	b.atMost(what, []float64{got.seconds}, "s", refusalSeconds)
}

// attempt runs a command that must fail.
func (s *site) attempt(ctx context.Context, args ...string) refusal {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := forgetPeak(); err != nil {
		return refusal{words: "nothing: " + err.Error()}
	}
	cmd, start := s.capped(ctx, args...), time.Now()
	output, err := cmd.CombinedOutput()
	if err == nil || cmd.ProcessState == nil || !cmd.ProcessState.Exited() {
		return refusal{words: fmt.Sprintf("nothing: it ended with %v", err)}
	}
	return refusal{string(output), time.Since(start).Seconds(), peakOf(cmd)}
}

const limitColumns = "\ncolumns: [{name: id, type: int}, {name: note, type: string}]\n"

// benchLimits gives the binary input far past each stated limit.
func benchLimits(ctx context.Context, b *bench) error {
	fmt.Printf("  under a cap of %d MiB: peak memory, and the time until the refusal\n", memoryCap>>20)
	// Kafka comes last, since its broker swells this process.
	for _, limits := range []func(context.Context, *site) error{b.limitsOfFiles, b.limitsOfPages, b.limitsOfTables, b.limitsOfAnswers, b.limitsOfServe, b.limitsOfKafka} {
		s, err := b.newSite(ctx, nil)
		if err != nil {
			return err
		}
		err = limits(ctx, s)
		s.close()
		if err != nil {
			return err
		}
	}
	return nil
}
