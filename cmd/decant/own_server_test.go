package main

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/archive"
	"github.com/decant-etl/decant/internal/store/embedded"
	"github.com/decant-etl/decant/internal/store/stores"
)

var everyKindOfTable = files{
	"dictionaries/shops.yaml": "columns: [{name: shop, type: string}]\nkey: shop\nrows: [[A]]",
	"feeds/sales.yaml": `source: {files: "*.csv"}
columns: [{name: id, type: int}, {name: day, type: date}, {name: shop, type: string}, {name: amount, type: int}]
key: id
time: day
load: merge
max_rejects: 1
lookups: [{dictionary: shops, match: shop}]
retention: {dw: 1y}`,
	"models/total.sql": "SELECT sum(amount) AS total FROM sales",
	"kpis/takings.yaml": `feed: sales
measures: [{name: total, sum: amount}]
examples: [{name: one, rows: [{id: 1, day: 2020-01-01, shop: A, amount: 2}], expect: [{total: 2}]}]`,
	"1.csv": "id,day,shop,amount\n1,2020-01-01,A,5\n2,2020-01-01,B,1\n",
}

// startsOwnServer starts an engine with these users under a folder, through start, and gives its address and what stops it.
func startsOwnServer(t *testing.T, dir, users string, start func(*exec.Cmd) error) (string, func()) {
	must(t, os.MkdirAll(filepath.Join(dir, "users.d"), 0o700))
	must(t, os.WriteFile(filepath.Join(dir, "users.d", "own.xml"), []byte("<clickhouse><profiles><readonly><readonly>1</readonly></readonly></profiles><users>"+users+"</users></clickhouse>"), 0o600))
	must(t, os.MkdirAll(filepath.Join(dir, "config.d"), 0o700))
	must(t, os.WriteFile(filepath.Join(dir, "config.d", "own.xml"), []byte(`<clickhouse><access_control_improvements>
		<select_from_system_db_requires_grant>true</select_from_system_db_requires_grant><table_engines_require_grant>true</table_engines_require_grant>
	</access_control_improvements></clickhouse>`), 0o600))
	cmd, address, ready, stop, err := embedded.ClickHouseCommand(t.Context(), dir)
	must(t, err)
	must(t, start(cmd))
	end := func() {
		stop()
		_ = cmd.Wait() // it may have ended before
	}
	t.Cleanup(end)
	eventually(t, "ClickHouse listens", ready)
	return address, end
}

// account is a user with a profile, and with the grants that a text names.
func account(name, profile, text string) (xml string) {
	for _, grant := range regexp.MustCompile("GRANT [^;]+ TO `"+name+"`").FindAllString(text, -1) {
		xml += "<query>" + strings.TrimSuffix(grant, " TO `"+name+"`") + "</query>"
	}
	return fmt.Sprintf("<%s><password>p</password><networks><ip>127.0.0.1</ip></networks><profile>%s</profile><grants><query>GRANT SHOW TABLES ON none.*</query>%s</grants></%[1]s>", name, profile, xml)
}

func TestDoctorPrintsTheGrantsWithWhichAnAccountWorks(t *testing.T) {
	t.Setenv(archive.PassphraseVariable, "a phrase that nobody guesses")
	u, dir := newOperator(t, everyKindOfTable), t.TempDir()
	serve := func(grants, readerProfile string) func() {
		address, stop := startsOwnServer(t, dir, account("etl", "default", grants)+account("viewer", readerProfile, grants), (*exec.Cmd).Start)
		u.servers = &stores.Addresses{ClickHouse: "clickhouse://etl:p@" + address, Reader: "clickhouse://viewer:p@" + address, Postgres: u.Addresses().Postgres}
		return stop
	}
	stop := serve("", "readonly")
	grants := u.exits(exitFailed, "doctor").says("GRANT SELECT ON `" + u.Name + "`.* TO `viewer`").stderr
	assert.Assert(t, strings.Contains(grants, "\n  GRANT SELECT ON system.parts TO `etl`;\n"), grants)
	stop()

	stop = serve(grants, "readonly")
	u.does("run")
	u.exits(exitFailed, "sql", "SELECT * FROM sales").says("decant doctor")
	u.exits(exitFailed, "doctor").says("ALTER USER `viewer`").hides("GRANT")
	stop()

	serve(grants, "default")
	u.Write(files{"2.csv": "id,day,shop,amount\n1,2020-01-01,A,7\n"})
	u.does("run")
	u.sees("SELECT * FROM total", "total", "7")
	u.does("kpi", "test")
	u.does("undo", u.does("batches", "list", "sales").rows("id")[1])
	u.Write(files{"feeds/sales.yaml": strings.Replace(everyKindOfTable["feeds/sales.yaml"], "key: id", "key: [id, shop]", 1)})
	u.does("rebuild", "sales")
	u.does("run")
	u.does("archive", "run")
	u.does("backup")
	u.does("backup", "verify")
	u.does("doctor")

	u.servers = &stores.Addresses{}
	u.exits(exitUsage, "run").says("DECANT_CLICKHOUSE_URL is not set")
}

// passesAs puts a proxy before the stores' ClickHouse that greets as another version, and gives all that was sent to it.
func (u *operator) passesAs(major, minor byte) *sharedBuffer {
	at := u.Addresses()
	address, err := url.Parse(at.ClickHouse)
	must(u.t, err)
	listener, err := new(net.ListenConfig).Listen(u.t.Context(), "tcp", "127.0.0.1:0")
	must(u.t, err)
	u.t.Cleanup(func() { _ = listener.Close() })
	sent, real := &sharedBuffer{}, address.Host
	relay := func(client net.Conn) {
		defer func() { _ = client.Close() }()
		server, err := new(net.Dialer).DialContext(u.t.Context(), "tcp", real)
		if err != nil {
			return
		}
		defer func() { _ = server.Close() }()
		go func() {
			_, _ = io.Copy(io.MultiWriter(sent, server), client)
			_ = server.(*net.TCPConn).CloseWrite() //nolint:forcetypeassert // it was dialled as such
		}()
		// The greeting begins with its kind, the server's name after its length, and the version.
		var start [2]byte
		_, _ = io.ReadFull(server, start[:])
		rest := make([]byte, start[1]+2)
		_, _ = io.ReadFull(server, rest)
		_, _ = io.Copy(client, io.MultiReader(bytes.NewReader(append(append(start[:], rest[:start[1]]...), major, minor)), server))
		_, _ = io.Copy(io.Discard, server) // a reset would end the engine
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go relay(client)
		}
	}()
	address.Host = listener.Addr().String()
	at.ClickHouse, u.servers = address.String(), &at
	return sent
}

func TestAnOlderServerIsSentOnlyTheSettingsThatItKnows(t *testing.T) {
	t.Parallel()
	u := newOperator(t, everyKindOfTable)
	u.passesAs(25, 3)
	u.exits(exitFailed, "run").says("ClickHouse 25.3", "25.8 or later")

	sent := u.passesAs(25, 8)
	u.does("run")
	u.does("kpi", "test")
	u.sees("SELECT * FROM total", "total", "5")
	all := sent.String()
	_, opened := u.Open()
	// The engine's own record says when each setting came, though not for all that came before 2024.
	later, err := opened.Warehouse.Strings(t.Context(), `SELECT c.1 FROM system.settings_changes ARRAY JOIN changes AS c GROUP BY c.1
		HAVING min(arrayMap(toUInt32, splitByChar('.', version))) >= [25, 9] AND countIf(c.4 ILIKE '%new setting%' OR c.1 = 'deduplicate_insert') > 0`)
	assert.NilError(t, err)
	assert.Assert(t, len(later) > 100 && strings.Contains(all, "insert_deduplicate"))
	for _, setting := range later {
		assert.Check(t, !strings.Contains(all, setting), "ClickHouse 25.8 does not know %s", setting)
	}
}

// startWithoutExchange has the kernel answer the command's renameat2 with a flag as NFS does.
func startWithoutExchange(cmd *exec.Cmd) error {
	const number, flags = 0, 16 + 4*8 // where they lie in what a filter is given
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: number},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.SYS_RENAMEAT2, Jf: 3},
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: flags},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: 0, Jt: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EINVAL)},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	started := make(chan error)
	go func() {
		runtime.LockOSThread() // the filter is this thread's, which ends with the goroutine
		err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
		if err == nil {
			err = unix.Prctl(unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]})), 0, 0)
		}
		if err == nil {
			err = cmd.Start()
		}
		started <- err
	}()
	return <-started
}

func TestAServerThatCannotReplaceAViewIsRefusedBeforeAnyLoad(t *testing.T) {
	t.Parallel()
	u := newOperator(t, everyKindOfTable)
	address, _ := startsOwnServer(t, t.TempDir(), account("etl", "default", "GRANT ALL ON *.* TO `etl`"), startWithoutExchange)
	u.servers = &stores.Addresses{ClickHouse: "clickhouse://etl:p@" + address, Postgres: u.Addresses().Postgres}
	u.exits(exitFailed, "run").says("clickhouse.cannot_exchange", "not NFS").hides("batch 1")
}
