package main

import (
	"fmt"
	"os"
	"os/exec"
	"runtime/debug"
	"strings"
	"syscall"
)

// forgetPeak comes before a command whose memory is measured, since a child's peak starts from that of its parent.
func forgetPeak() error {
	debug.FreeOSMemory()
	return os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
}

// peakOf is the most megabytes that a command which has ended had resident.
func peakOf(cmd *exec.Cmd) float64 {
	used, _ := cmd.ProcessState.SysUsage().(*syscall.Rusage)
	return float64(used.Maxrss) * 1024 / 1e6
}

// peakSoFar is the same for a running process. It fails for one that has died.
func peakSoFar(process string) (float64, error) {
	status, err := os.ReadFile("/proc/" + process + "/status")
	if err != nil {
		return 0, err
	}
	var kilobytes float64
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	if _, err := fmt.Sscan(peak, &kilobytes); err != nil {
		return 0, fmt.Errorf("process %s has died", process)
	}
	return kilobytes * 1024 / 1e6, nil
}
