package main

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/net/netutil"

	"github.com/decant-etl/decant/api"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/serve"
)

const (
	maxHTTPConnections = 1024
	maxHeaderBytes     = 64 << 10
	headerTimeout      = 10 * time.Second
	idleTimeout        = 2 * time.Minute
	drainTimeout       = 10 * time.Second
)

func init() { register((*cli).serveCommand) }

// serveOptions say how HTTP is served.
type serveOptions struct {
	listen, certificate, key string
	verbose                  bool
	proxies                  []string
	// started is told the address.
	started func(url string)
}

func (a *cli) serveCommand() *cobra.Command {
	var options serveOptions
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Stay up: serve the API and the console, receive the streams, run the jobs, and send notices",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.serve(cmd.Context(), options) },
	}
	options.addListen(cmd)
	cmd.Flags().StringVar(&options.certificate, "tls-cert", "", "serve HTTPS with the certificates in this PEM `file`")
	cmd.Flags().StringVar(&options.key, "tls-key", "", "the PEM `file` with the certificate's key")
	cmd.Flags().StringSliceVar(&options.proxies, "proxy", strings.Fields(strings.ReplaceAll(os.Getenv("DECANT_PROXY"), ",", " ")),
		"take a client's address from X-Forwarded-For when the request comes from this `address` or network")
	cmd.Flags().BoolVar(&options.verbose, "verbose", false, "log every request, and not only those that fail or are slow")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	return cmd
}

func (o *serveOptions) addListen(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.listen, "listen", "8420", "the HTTP `address`: a port on loopback, or HOST:PORT")
}

// secure reads the certificate for each connection, so that a renewed one needs no restart.
func (o *serveOptions) secure(p *project.Project, listener net.Listener) (net.Listener, error) {
	read := func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		pair, err := tls.LoadX509KeyPair(p.Path(o.certificate), p.Path(o.key))
		return &pair, err
	}
	if _, err := read(nil); err != nil {
		return nil, project.Usage("serve.tls_invalid", "cause", err)
	}
	return tls.NewListener(listener, &tls.Config{GetCertificate: read, MinVersion: tls.VersionTLS12}), nil
}

func (o *serveOptions) trustedProxies() (networks []netip.Prefix, err error) {
	for _, text := range o.proxies {
		network, err := netip.ParsePrefix(text)
		if address, single := netip.ParseAddr(text); single == nil {
			network = netip.PrefixFrom(address, address.BitLen())
		} else if err != nil {
			return nil, project.Usage("serve.proxy_invalid", "proxy", text)
		}
		networks = append(networks, network)
	}
	return networks, nil
}

func (a *cli) logger(verbose bool) *slog.Logger {
	options := &slog.HandlerOptions{Level: slog.LevelInfo}
	if verbose {
		options.Level = slog.LevelDebug
	}
	if a.json {
		return slog.New(slog.NewJSONHandler(a.stderr, options))
	}
	return slog.New(slog.NewTextHandler(a.stderr, options))
}

func (a *cli) serve(ctx context.Context, options serveOptions) error {
	p, err := project.Load(a.dir)
	if err != nil {
		return err
	}
	address, ok := project.ListenAddress(options.listen)
	if !ok {
		return project.Usage("serve.listen_invalid")
	}
	proxies, err := options.trustedProxies()
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }()
	accepted, url := netutil.LimitListener(listener, maxHTTPConnections), "http://"+listener.Addr().String()
	if options.certificate != "" {
		if accepted, err = options.secure(p, accepted); err != nil {
			return err
		}
		url = "https://" + listener.Addr().String()
	}
	log := a.logger(options.verbose)
	server := serve.New(a.addresses, log)
	web := &http.Server{Handler: api.New(server, proxies...), ReadHeaderTimeout: headerTimeout, IdleTimeout: idleTimeout,
		MaxHeaderBytes: maxHeaderBytes, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelDebug)}
	// The stores stay open until the last request has been answered.
	serving, stop := context.WithCancelCause(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, func() {
		draining, cancel := context.WithTimeout(serving, drainTimeout)
		defer cancel()
		_ = web.Shutdown(draining) // what is cut short was not acknowledged
		stop(http.ErrServerClosed)
	})()
	err = server.Run(serving, p, func() {
		log.Info("serving", "project", p.Name, "address", url)
		if options.started != nil {
			options.started(url)
		}
		go func() {
			if err := web.Serve(accepted); !errors.Is(err, http.ErrServerClosed) {
				stop(err)
			}
		}()
	})
	stop(http.ErrServerClosed)
	if !errors.Is(context.Cause(serving), http.ErrServerClosed) {
		return errors.Join(err, context.Cause(serving))
	}
	return err
}
