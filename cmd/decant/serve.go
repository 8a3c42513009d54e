package main

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/net/netutil"

	"github.com/decant-etl/decant/api"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/serve"
)

const (
	maxHTTPConnections = 1024
	headerTimeout      = 10 * time.Second
	idleTimeout        = 2 * time.Minute
	drainTimeout       = 10 * time.Second
)

func init() { register((*app).serveCommand) }

func (a *app) serveCommand() *cobra.Command {
	var listen string
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Stay up: receive the streams, and load each feed that has an `every`",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.serve(cmd.Context(), listen) },
	}
	cmd.Flags().StringVar(&listen, "listen", "8420", "the HTTP `address`: a port on loopback, or HOST:PORT")
	return cmd
}

func (a *app) serve(ctx context.Context, listen string) error {
	p, err := project.Load(a.dir)
	if err != nil {
		return err
	}
	address, ok := project.ListenAddress(listen)
	if !ok {
		return project.UsageError("write --listen as a port, or as 0.0.0.0:PORT to take connections from other machines")
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }()
	log := slog.New(slog.NewTextHandler(a.stderr, nil))
	if a.json {
		log = slog.New(slog.NewJSONHandler(a.stderr, nil))
	}
	server := serve.New(a.addresses, log)
	web := &http.Server{Handler: api.New(server), ReadHeaderTimeout: headerTimeout, IdleTimeout: idleTimeout}
	// The stores stay open until the last request has been answered.
	serving, stop := context.WithCancelCause(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, func() {
		draining, cancel := context.WithTimeout(serving, drainTimeout)
		defer cancel()
		_ = web.Shutdown(draining) // what is cut short was not acknowledged
		stop(http.ErrServerClosed)
	})()
	err = server.Run(serving, p, func() {
		log.Info("serving", "project", p.Name, "address", "http://"+listener.Addr().String())
		go func() {
			if err := web.Serve(netutil.LimitListener(listener, maxHTTPConnections)); !errors.Is(err, http.ErrServerClosed) {
				stop(err)
			}
		}()
	})
	if stop(http.ErrServerClosed); !errors.Is(context.Cause(serving), http.ErrServerClosed) {
		return errors.Join(err, context.Cause(serving))
	}
	return err
}
