package upload

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/decant-etl/decant/api/internal/reply"
)

const large = 3 * small

func pass(ctx context.Context, g *Gate, from io.Reader) (*Body, error) {
	c, _ := gin.CreateTestContext(httptest.NewRecorder())
	c.Request = httptest.NewRequestWithContext(ctx, http.MethodPost, "/", io.NopCloser(from))
	return g.Pass(c, c.Request.Body, large)
}

func text(size int) io.Reader { return strings.NewReader(strings.Repeat("x", size)) }

func TestABodyPassesWholeOrIsTheSendersFault(t *testing.T) {
	g := NewGate(small, time.Minute)
	for _, size := range []int{0, small - 1, small, small + 1, large} {
		body, err := pass(t.Context(), g, text(size))
		if err != nil {
			t.Fatalf("%d bytes: %v", size, err)
		}
		if got, err := io.ReadAll(body); err != nil || string(got) != strings.Repeat("x", size) {
			t.Errorf("of %d bytes, %d came: %v", size, len(got), err)
		}
		body.Done()
	}
	cut := iotest.ErrReader(io.ErrUnexpectedEOF)
	for from, status := range map[io.Reader]int{
		text(large + 1): http.StatusRequestEntityTooLarge, io.MultiReader(text(9), cut): http.StatusBadRequest, io.MultiReader(text(2*small), cut): http.StatusBadRequest,
	} {
		if _, err := pass(t.Context(), g, from); err == nil || reply.FaultOf(err).Status != status {
			t.Errorf("got %v, and want the status %d", err, status)
		}
	}
}

func TestLargeBodiesWaitForRoomAndSmallOnesNever(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, passed := NewGate(large, time.Minute), make(chan *Body, 2*places)
		for range cap(passed) {
			go func() {
				if body, err := pass(t.Context(), g, text(large)); err != nil {
					t.Error(err)
				} else {
					passed <- body
				}
			}()
		}
		synctest.Wait()
		body, err := pass(t.Context(), g, text(100))
		if err != nil {
			t.Fatal(err)
		}
		body.Done()
		impatient, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := pass(impatient, g, text(large)); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a body behind the others got %v", err)
		}
		for range cap(passed) {
			synctest.Wait()
			if len(passed) != 1 {
				t.Fatalf("%d bodies have passed, with room for one", len(passed))
			}
			(<-passed).Done()
		}
	})
}
