export CGO_ENABLED := 0

COMMIT := $(shell git describe --always --dirty --abbrev=40 --exclude='*' 2>/dev/null)
LINT_VERSION := v2.15.0
BUILD = go build $(TRIM) -ldflags "-X main.stampedCommit=$(COMMIT)"
TOOLS := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/decant/tools/$(LINT_VERSION)

# The tests' stores make and drop files all the time, so they lie in memory where that has 8 GB of room.
IN_MEMORY := $(shell [ "$$(df -Pk /dev/shm 2>/dev/null | awk 'NR == 2 { print $$4 }')" -gt 8000000 ] 2>/dev/null && echo "-exec 'env TMPDIR=/dev/shm'")

.PHONY: build setup demo test test-arm64 test-race test-shards test-superset lint bench soak dist release

build:
	$(BUILD) -o bin/decant ./cmd/decant

setup:
	deploy/setup.sh

demo: setup build
	bin/decant demo

test:
	deploy/setup.sh test
	go test $(IN_MEMORY) -vet=off -timeout 40m -parallel 3 ./...

# The tests of what runs side by side in one process, under the race detector: the server, streams, jobs and the API.
RACY := TestServe|APolledServer|Stream|Sender|Posted|Devices|MQTTMessages|AChangedTopic|TwoServers|EachKindOfStep|AJobWaits|EveryRouteKeeps|AReportingTool|ARegulatorSearches|ANewColumnIsReported
test-race:
	CGO_ENABLED=1 go test $(IN_MEMORY) -race -vet=off -gcflags=all=-dwarf=false -timeout 20m -parallel 3 ./api/... ./ingest/stream ./internal/service ./internal/operate/jobs
	CGO_ENABLED=1 go test $(IN_MEMORY) -race -vet=off -gcflags=all=-dwarf=false -timeout 20m -parallel 3 ./cmd/decant -run '$(RACY)'

# The tests of loads, kills, KPIs and the archive once more, with DW on two shards.
test-shards:
	DECANT_TEST_SHARDS=1 go test -timeout 15m ./internal/feed/... ./layers/... ./kpi ./archive
	DECANT_TEST_SHARDS=1 go test -timeout 15m ./cmd/decant -run 'AKillInMidLoad'

# Apache Superset imports the bundle and reads the views through compose's account. Its figures must be Decant's.
test-superset:
	deploy/setup.sh superset
	go test -vet=off -timeout 15m -count 1 -tags superset ./cmd/decant -run Superset

lint: $(TOOLS)/golangci-lint
	go vet ./...
	$(TOOLS)/golangci-lint run --allow-parallel-runners

# Only packages are trimmed of paths, since that compiles everything once more.
dist: TRIM := -trimpath
dist: setup build
	GOARCH=arm64 $(BUILD) -o bin/decant-arm64 ./cmd/decant
	deploy/dist.sh tarball deb arm64 tarball deb

# The ARM packages of `make dist`, and the image, load the bank example under QEMU, into this machine's ClickHouse engine.
test-arm64:
	deploy/setup.sh arm64
	deploy/try-arm64.sh

# Records what later releases must keep to. It overwrites no store, and refuses to forget a promise.
release: setup
	go test -vet=off -timeout 5m -count 1 ./cmd/decant -run '^TestRelease' -release

# BENCH names the benchmarks to run; by default all.
bench: build
	deploy/setup.sh bench
	go run ./internal/bench $(BENCH)

FAULTS := 500
SEED := 1
soak: setup
	deploy/soak.sh -soak.faults $(FAULTS) -soak.seed $(SEED)

$(TOOLS)/golangci-lint:
	GOBIN=$(TOOLS) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)
