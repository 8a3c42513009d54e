package stores

import (
	"os"
	"path/filepath"

	"github.com/decant-etl/decant/internal/base/localfile"
	"github.com/decant-etl/decant/internal/project"
)

// onServers is a file in Folder which says that the project has been opened on servers.
const onServers = "on-servers"

// noteServers does nothing in a folder that cannot be written, where no embedded store could start either.
func noteServers(p *project.Project) {
	if path := filepath.Join(p.Dir, Folder, onServers); !localfile.Exists(path) && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
		_ = os.WriteFile(path, nil, 0o600)
	}
}

// refuseSecondWarehouse keeps a shell that lacks the servers' addresses from loading the project's files into new embedded stores.
func refuseSecondWarehouse(p *project.Project) error {
	folder := filepath.Join(p.Dir, Folder)
	if !localfile.Exists(filepath.Join(folder, onServers)) || localfile.Exists(filepath.Join(folder, "clickhouse")) {
		return nil
	}
	return project.Usage("store.servers_not_named", "file", filepath.Join(folder, onServers))
}
