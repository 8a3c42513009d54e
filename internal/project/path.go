package project

import "path/filepath"

// Path finds a file that is named relative to the project.
func (p *Project) Path(file string) string {
	if filepath.IsAbs(file) {
		return filepath.Clean(file)
	}
	return filepath.Join(p.Dir, file)
}
