package jobs

import (
	"context"
	"errors"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// sleeper is work that only takes time, within a synctest bubble.
type sleeper struct {
	takes map[string]time.Duration
	// failures is how many of a task's tries fail.
	failures map[string]int

	mu            sync.Mutex
	began         time.Time
	starts        []string
	busy, busiest int
}

func (s *sleeper) perform(ctx context.Context, task *project.Task, _ *control.TaskResult) (_ string, err error) {
	s.mu.Lock()
	s.starts = append(s.starts, fmt.Sprintf("%s@%s", task.Name, time.Since(s.began)))
	if s.failures[task.Name] > 0 {
		s.failures[task.Name], err = s.failures[task.Name]-1, errors.New("no")
	}
	s.busy++
	s.busiest = max(s.busiest, s.busy)
	s.mu.Unlock()
	select {
	case <-time.After(s.takes[task.Name]):
	case <-ctx.Done():
		err = ctx.Err()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.busy--
	return "", err
}

func (*sleeper) holds(context.Context, *project.JobStep, map[*project.JobStep]stepResult) (bool, error) {
	return false, nil
}
func (*sleeper) record(context.Context, *control.JobTask) error { return nil }
func (*sleeper) log(context.Context, string, string)            {}

func (s *sleeper) executes(t *testing.T, job *project.Job) (took time.Duration, statuses string) {
	synctest.Test(t, func(t *testing.T) {
		run := &control.JobRun{}
		s.began = time.Now()
		if err := (&execution{job: job, states: reopen(job, run), work: s, clock: clockwork.NewRealClock()}).execute(t.Context(), s.takes); err != nil {
			t.Fatal(err)
		}
		for _, task := range run.Tasks {
			statuses += fmt.Sprintf("%s=%s ", task.Name, task.Status)
		}
		took = time.Since(s.began)
	})
	return took, strings.TrimSpace(statuses)
}

func jobOf(t *testing.T, text string) *project.Job {
	t.Helper()
	return testenv.New(t, testenv.Files{"jobs/j.yaml": text}).Load().Jobs[0]
}

func TestStepsRunOnTheOutcomesOfOthers(t *testing.T) {
	work := &sleeper{failures: map[string]int{"bad": 1}}
	_, got := work.executes(t, jobOf(t, `steps:
  - {name: good, check: x}
  - {name: bad, check: x}
  - {name: needless, check: x, if: good.rows > 0}
  - {name: a, check: x, after: good}
  - {name: b, check: x, after: [good, bad]}
  - {name: c, check: x, after_failure: [good, bad]}
  - {name: d, check: x, after_failure: good}
  - {name: e, check: x, after_end: [bad, needless]}
  - {name: f, check: x, after: needless}
  - {name: g, check: x, after_failure: b}`))
	if want := "good=succeeded bad=failed needless=skipped a=succeeded b=blocked c=succeeded d=skipped e=succeeded f=skipped g=succeeded"; got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

func TestTriesBackOffTimeOutAndHoldNoPlaceMeanwhile(t *testing.T) {
	work := &sleeper{failures: map[string]int{"flaky": 3}, takes: map[string]time.Duration{"flaky": 0, "slow": time.Hour, "wait": 30 * time.Minute}}
	took, statuses := work.executes(t, jobOf(t, `parallel: 1
steps:
  - {name: wait, wait_file: x}
  - {name: slow, check: x, timeout: 10m, retries: 1, backoff: 1h}
  - {name: flaky, check: x, retries: 3, backoff: 1m}`))
	slices.Sort(work.starts)
	want := "flaky@10m0s flaky@11m0s flaky@13m0s flaky@17m0s slow@0s slow@1h10m0s wait@0s"
	if got := strings.Join(work.starts, " "); got != want || took != 80*time.Minute || statuses != "wait=succeeded slow=failed flaky=succeeded" {
		t.Errorf("started %s, took %s, ended %s", got, took, statuses)
	}
}

func TestASequenceRunsInItsWrittenOrderAlsoAfterAFailure(t *testing.T) {
	work := &sleeper{failures: map[string]int{"a": 1}, takes: map[string]time.Duration{"a": time.Minute, "b": time.Hour, "c": time.Minute, "free": time.Minute}}
	work.executes(t, jobOf(t, `parallel: 4
steps: [{name: a, check: x, sequence: s}, {name: b, check: x, sequence: s}, {name: free, check: x}, {name: c, check: x, sequence: s}]`))
	slices.Sort(work.starts)
	if strings.Join(work.starts, " ") != "a@0s b@1m0s c@1h1m0s free@0s" {
		t.Errorf("started %s", work.starts)
	}
}

// shortest tries every order of the tasks, each put on the place that is free first. One of these is the best schedule there is.
func shortest(takes []int, after []uint, places int) int {
	best := 1 << 30
	var ends [10]int
	var extend func(done uint, free []int, lastStart, left int)
	extend = func(done uint, free []int, lastStart, left int) {
		sum := left
		for _, at := range free {
			sum += max(at, lastStart)
		}
		if max(slices.Max(free), (sum+places-1)/places) >= best {
			return
		} else if bits.OnesCount(done) == len(takes) {
			best = slices.Max(free)
		}
		for task, length := range takes {
			if done&(1<<task) != 0 || after[task]&^done != 0 {
				continue
			}
			place := slices.Index(free, slices.Min(free))
			start := max(free[place], lastStart)
			for other := range takes {
				if after[task]&(1<<other) != 0 {
					start = max(start, ends[other])
				}
			}
			then := slices.Clone(free)
			ends[task], then[place] = start+length, start+length
			extend(done|1<<task, then, start, left-length)
		}
	}
	total := 0
	for _, length := range takes {
		total += length
	}
	extend(0, make([]int, places), 0, total)
	return best
}

func TestTheOrderIsNearlyTheBestPossible(t *testing.T) {
	const graphs = 300
	random, excess := rand.New(rand.NewPCG(7, 7)), 0.0
	for range graphs {
		size, density := 4+random.IntN(7), 0.1+0.4*random.Float64()
		job, work := &project.Job{Parallel: 2 + random.IntN(2)}, &sleeper{takes: map[string]time.Duration{}}
		takes, after := make([]int, size), make([]uint, size)
		for i := range size {
			task := &project.Task{Name: fmt.Sprint(i), Step: &project.JobStep{}}
			for j, other := range job.Tasks {
				if random.Float64() < density {
					task.After, after[i] = append(task.After, project.Edge{Task: other, On: project.OnSuccess}), after[i]|1<<j
				}
			}
			takes[i] = 1 + random.IntN(100)
			job.Tasks, work.takes[task.Name] = append(job.Tasks, task), time.Duration(takes[i])*time.Minute
		}
		took, _ := work.executes(t, job)
		best := shortest(takes, after, job.Parallel)
		if took.Minutes() < float64(best) || work.busiest > job.Parallel {
			t.Fatalf("%v after %b took %s on %d places, where the best is %d on %d", takes, after, took, work.busiest, best, job.Parallel)
		}
		excess += (took.Minutes()/float64(best) - 1) / graphs
	}
	t.Logf("on average %.2f%% over the best", 100*excess)
	if excess > 0.05 {
		t.Error("that is more than 5%")
	}
}
