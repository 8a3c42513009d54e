package stores

import (
	"cmp"
	"context"
	"sync"
	"syscall"

	"github.com/dustin/go-humanize"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// A disk is low when less than lowDisk is free, or less than a twentieth of it and less than ampleDisk.
const (
	lowDisk   = 1 << 30
	ampleDisk = 20 << 30
)

// Finding is the result of one check of the stores.
type Finding struct {
	Check, Detail string
	Err           error
	// Room is set for the check of a disk.
	Room bool
	// Used and Size are the disk's bytes.
	Used, Size int64
}

// Check looks at what the promises rest on: durable commits, synchronous inserts, and room.
func (s *Stores) Check(ctx context.Context) []Finding {
	postgres := Finding{Check: "postgresql"}
	var durable bool
	if postgres.Detail, durable, postgres.Err = s.Control.Describe(ctx); postgres.Err == nil && !durable {
		postgres.Err = message.Error("store.fsync_off")
	}
	clickhouse := Finding{Check: "clickhouse"}
	var async bool
	free, size, err := s.Warehouse.Room(ctx)
	clickhouse.Err = err
	if err == nil {
		clickhouse.Err = s.Warehouse.One(ctx, "SELECT version(), toBool(getSetting('async_insert'))", &clickhouse.Detail, &async)
	}
	var disks []Finding
	if clickhouse.Err == nil {
		disks = append(disks, room("disk", "ClickHouse", free, size))
	}
	var adding sync.Mutex
	clickhouse.Err = cmp.Or(clickhouse.Err, s.Warehouse.EachNode(ctx, func(address string, server *warehouse.Client) error {
		free, size, err := server.Room(ctx)
		if err != nil {
			return err
		}
		adding.Lock()
		defer adding.Unlock()
		disks = append(disks, room(message.Text("store.disk_at", "address", address), message.Text("store.disk_user_shard"), free, size))
		return nil
	}))
	if async {
		clickhouse.Err = message.Error("store.async_insert")
	}
	if folder := new(syscall.Statfs_t); syscall.Statfs(s.dir, folder) == nil {
		disks = append(disks, room(message.Text("store.project_disk"), message.Text("store.disk_user_project"), folder.Bavail*uint64(folder.Bsize), folder.Blocks*uint64(folder.Bsize)))
	}
	return append([]Finding{postgres, clickhouse}, disks...)
}

func room(check, user string, free, size uint64) Finding {
	f := Finding{Check: check, Detail: message.Text("store.disk_free", "free", humanize.Bytes(free), "size", humanize.Bytes(size), "user", user), Room: true, Used: int64(size - free), Size: int64(size)}
	if free < max(lowDisk, min(size/20, ampleDisk)) {
		f.Err = message.Error("store.disk_low", "detail", f.Detail)
	}
	return f
}
