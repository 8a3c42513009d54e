package service

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
)

func TestAskersShareAnAnswerButNotAnError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cache, want := newAnswerCache(), &Answer{}
		outcomes, failures := make(chan error), make(chan error)
		for range 5 {
			go func() {
				got, err := cache.get(t.Context(), cacheKey{}, func() (*Answer, error) { return want, <-outcomes })
				if err != nil {
					failures <- err
				} else if got != want {
					t.Errorf("got %p, want %p", got, want)
				}
			}()
		}
		synctest.Wait()
		outcomes <- context.Canceled
		if err := <-failures; !errors.Is(err, context.Canceled) {
			t.Errorf("the computing asker got %v", err)
		}
		synctest.Wait()
		outcomes <- nil
		synctest.Wait()
		if hits, misses := cache.hits.Load(), cache.misses.Load(); hits != 3 || misses != 2 {
			t.Errorf("%d hits and %d misses, want 3 and 2", hits, misses)
		}
	})
}
