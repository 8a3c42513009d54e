package api

import (
	"context"
	"encoding/json"
	"io"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humagin"
	"github.com/gin-gonic/gin"

	"github.com/decant-etl/decant/api/internal/reply"
	"github.com/decant-etl/decant/api/internal/upload"
	"github.com/decant-etl/decant/internal/service"
)

const (
	prefix = "/api/v1"
	// roleExtension names an operation's least role in the OpenAPI document.
	roleExtension = "x-role"
	maxJSONBody   = 10 << 20
)

// routes registers operations with huma, which checks their parameters and describes them.
type routes struct {
	huma.API
	service *service.Service
	// gate takes the JSON bodies.
	gate *upload.Gate
	tag  string
}

// route is "METHOD /path", the least role, and what it does.
type route struct{ at, role, summary string }

type requestKey struct{}

// request is what a handler has beside its parameters.
type request struct {
	*service.Request
	gin *gin.Context
}

func (r *routes) operation(at route) huma.Operation {
	method, path, _ := strings.Cut(at.at, " ")
	return huma.Operation{
		OperationID: huma.GenerateOperationID(method, path, struct{}{}), Method: method, Path: path, Summary: at.summary, Tags: []string{r.tag},
		Extensions: map[string]any{roleExtension: at.role}, RejectUnknownQueryParameters: true,
		MaxBodyBytes: -1, BodyReadTimeout: -1, // the gate sees to both
		// The role is checked before the parameters are, though the service checks it again.
		Middlewares: huma.Middlewares{func(ctx huma.Context, next func(huma.Context)) {
			c := humagin.Unwrap(ctx)
			admitted, err := r.service.Admit(c.Request.Context(), identityOf(c))
			if err == nil && at.role != "" {
				err = admitted.Need(at.role)
			}
			if err != nil {
				fail(c, err)
				return
			}
			next(huma.WithValue(ctx, requestKey{}, request{admitted, c}))
		}, r.passJSON},
	}
}

// passJSON has a JSON body wait at the gate, since huma reads it into memory.
func (r *routes) passJSON(ctx huma.Context, next func(huma.Context)) {
	if wanted := ctx.Operation().RequestBody; wanted != nil && wanted.Content["application/json"] != nil {
		c := humagin.Unwrap(ctx)
		body, err := r.gate.Pass(c, c.Request.Body, maxJSONBody)
		if err != nil {
			fail(c, err)
			return
		}
		defer body.Done()
		c.Request.Body = io.NopCloser(body)
	}
	next(ctx)
}

func requestOf(ctx context.Context) request {
	r, _ := ctx.Value(requestKey{}).(request)
	return r
}

type body[T any] struct{ Body *T }

// single registers an operation that answers with one object.
func single[In, Out any](r *routes, at route, do func(context.Context, *service.Request, *In) (*Out, error)) {
	huma.Register(r, r.operation(at), func(ctx context.Context, in *In) (*body[Out], error) {
		out, err := do(ctx, requestOf(ctx).Request, in)
		return &body[Out]{out}, faultOf(ctx, err)
	})
}

// silent registers an operation that has nothing to say when it succeeds.
func silent[In any](r *routes, at route, do func(context.Context, *service.Request, *In) error) {
	huma.Register(r, r.operation(at), func(ctx context.Context, in *In) (*struct{}, error) {
		return nil, faultOf(ctx, do(ctx, requestOf(ctx).Request, in))
	})
}

// direct registers an operation that writes its own answer: JSON of the type Out, or a file.
func direct[Out, In any](r *routes, at route, write func(context.Context, request, *In) error) {
	operation := r.operation(at)
	operation.Responses = map[string]*huma.Response{"200": {Description: "OK", Content: map[string]*huma.MediaType{
		"text/csv": {}, "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": {},
	}}}
	if body := reflect.TypeFor[Out](); body != reflect.TypeFor[struct{}]() {
		operation.Responses["200"].Content["application/json"] = &huma.MediaType{Schema: r.OpenAPI().Components.Schemas.Schema(body, true, "")}
	}
	huma.Register(r, operation, func(ctx context.Context, in *In) (*huma.StreamResponse, error) {
		return &huma.StreamResponse{Body: func(huma.Context) {
			if err := write(ctx, requestOf(ctx), in); err != nil {
				fail(requestOf(ctx).gin, err)
			}
		}}, nil
	})
}

// answer sends a result as JSON, with an ETag.
func answer[T any](r request, result *T, err error) error {
	if err != nil {
		return err
	}
	text, err := json.Marshal(result)
	if err == nil {
		reply.JSON(r.gin.Writer, r.gin.Request, append(text, '\n'))
	}
	return err
}
