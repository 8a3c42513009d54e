package objectstore

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
)

// upload gives the request with which a URL stores an object. Whatever its host, the connection ends at a server on loopback.
func upload(t *testing.T, address string) (request *http.Request, body string, err error) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPut {
			content, _ := io.ReadAll(r.Body)
			request, body = r, string(content)
		} else {
			_, _ = io.WriteString(w, "<LocationConstraint>asked</LocationConstraint>")
		}
	}))
	defer server.Close()
	if strings.Contains(address, "secure=false") {
		server.Start()
	} else {
		server.StartTLS()
	}
	parsed, err := url.Parse("s3://key:secret@" + address)
	assert.NilError(t, err)
	trust := &tls.Config{ServerName: "example.com"}
	if transport, ok := server.Client().Transport.(*http.Transport); ok && transport.TLSClientConfig != nil {
		trust.RootCAs = transport.TLSClientConfig.RootCAs
	}
	store, err := Open(parsed, trust)
	if err != nil {
		return nil, "", err
	}
	defer store.Close()
	store.transport.Proxy, store.transport.DialContext = nil, func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "tcp", server.Listener.Addr().String())
	}
	_, err = store.Put(t.Context(), "a.csv", strings.NewReader("rows"), 4)
	return request, body, err
}

func TestEachServiceIsAddressedAsItDemands(t *testing.T) {
	for address, want := range map[string]string{
		"cos.ap-beijing.myqcloud.com/bank-125/in":                   "bank-125.cos.ap-beijing.myqcloud.com/in/a.csv ap-beijing",
		"cos-internal.ap-beijing.tencentcos.cn/bank?secure=false":   "bank.cos-internal.ap-beijing.tencentcos.cn/a.csv ap-beijing",
		"obs.cn-north-4.myhuaweicloud.com/bank":                     "bank.obs.cn-north-4.myhuaweicloud.com/a.csv cn-north-4",
		"obs.eu-west-101.myhuaweicloud.eu/bank?region=own":          "bank.obs.eu-west-101.myhuaweicloud.eu/a.csv own",
		"oss-cn-hangzhou-internal.aliyuncs.com/bank?secure=false":   "bank.oss-cn-hangzhou-internal.aliyuncs.com/a.csv asked",
		"obs.bank.example/bank?addressing=virtual&secure=false":     "bank.obs.bank.example/a.csv asked",
		"cos.ap-beijing.myqcloud.com/bank?addressing=path&region=r": "cos.ap-beijing.myqcloud.com/bank/a.csv r",
		"minio.example:9000/bank":                                   "minio.example:9000/bank/a.csv asked",
	} {
		request, body, err := upload(t, address)
		assert.NilError(t, err, address)
		region := strings.Split(request.Header.Get("Authorization"), "/")[2]
		assert.Equal(t, fmt.Sprintf("%s%s %s", request.Host, request.URL.Path, region), want)
		assert.Equal(t, body, "rows", "%s sends a body in signed chunks, which OSS refuses", address)
		assert.Assert(t, request.TLS != nil || request.Header.Get("Content-Md5") != "", "nothing guards the body for %s", address)
	}
	for address, want := range map[string]string{
		"bank-125.cos.ap-beijing.myqcloud.com/in": "cos.ap-beijing.myqcloud.com/bank-125",
		"minio.example/bank?addressing=dns":       "virtual",
	} {
		_, _, err := upload(t, address)
		assert.ErrorContains(t, err, want)
	}
}

func TestOnlyAnotherMachineIsElsewhere(t *testing.T) {
	own := []netip.Prefix{netip.MustParsePrefix("172.20.0.5/16")}
	for address, want := range map[string][2]bool{ // on a host, and in a container
		"127.0.0.1": {}, "::1": {}, "::ffff:127.0.0.1": {}, "0.0.0.0": {}, "172.20.0.5": {},
		"172.20.0.9": {true, false}, "172.17.0.1": {true, false}, "203.0.113.7": {true, true},
	} {
		ip := netip.MustParseAddr(address)
		assert.Equal(t, [2]bool{!ours(ip, own, false), !ours(ip, own, true)}, want, address)
	}
	t.Setenv("DECANT_HOST_NAMES", "bank.example, 203.0.113.8")
	for address, want := range map[string]bool{"203.0.113.7/b": true, "203.0.113.7/b?sync=/data": false, "203.0.113.8:9000/b": false, "127.0.0.1/b": false, "host.docker.internal/b": false} {
		parsed, err := url.Parse("s3://" + address)
		assert.NilError(t, err)
		store, err := Open(parsed, nil)
		assert.NilError(t, err)
		assert.Equal(t, store.Elsewhere(t.Context()), want, address)
	}
	assert.Assert(t, !Folder(t.TempDir()).Elsewhere(t.Context()))
}
