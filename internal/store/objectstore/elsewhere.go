package objectstore

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/decant-etl/decant/internal/base/localfile"
)

// Elsewhere tells whether the server is known to be another machine. In doubt it is not.
func (s *Store) Elsewhere(ctx context.Context) bool {
	host := strings.ToLower(s.client.EndpointURL().Hostname())
	// A container cannot see its host's addresses, but compose is told them for its certificate.
	names := strings.Fields(strings.ReplaceAll(strings.ToLower(os.Getenv("DECANT_HOST_NAMES")), ",", " "))
	names = append(names, "host.docker.internal", "host.containers.internal")
	if s.dataFolder != "" || slices.Contains(names, host) {
		return false
	}
	addresses, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	if err != nil {
		return false
	}
	interfaces, err := net.InterfaceAddrs()
	var own []netip.Prefix
	for _, address := range interfaces {
		if network, err := netip.ParsePrefix(address.String()); err == nil {
			own = append(own, network)
		}
	}
	contained := localfile.Exists("/.dockerenv") || localfile.Exists("/run/.containerenv")
	return err == nil && !slices.ContainsFunc(addresses, func(ip netip.Addr) bool {
		return ours(ip, own, contained) || slices.Contains(names, ip.Unmap().String())
	})
}

var dockerBridge = netip.MustParsePrefix("172.17.0.0/16")

// ours tells whether an address is this machine's. A container's networks have only its host and the containers beside it.
func ours(ip netip.Addr, own []netip.Prefix, contained bool) bool {
	ip = ip.Unmap().WithZone("")
	return ip.IsLoopback() || ip.IsUnspecified() || contained && dockerBridge.Contains(ip) ||
		slices.ContainsFunc(own, func(network netip.Prefix) bool { return network.Addr() == ip || contained && network.Contains(ip) })
}

// Elsewhere tells whether the folder lies on a network file system.
func (f Folder) Elsewhere(context.Context) bool {
	var system unix.Statfs_t
	return unix.Statfs(string(f), &system) == nil &&
		slices.Contains([]uint32{unix.NFS_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC, unix.CEPH_SUPER_MAGIC}, uint32(system.Type))
}

// ApartFrom tells whether the folder is known to lie on a disk that has neither a path nor the system. Memory and a container's own files are no disk.
func (f Folder) ApartFrom(path string) bool {
	var own, other, root unix.Stat_t
	var system unix.Statfs_t
	return errors.Join(unix.Stat(string(f), &own), unix.Stat(path, &other), unix.Stat("/", &root), unix.Statfs(string(f), &system)) == nil &&
		own.Dev != other.Dev && own.Dev != root.Dev && !slices.Contains([]uint32{unix.TMPFS_MAGIC, unix.RAMFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC}, uint32(system.Type))
}
