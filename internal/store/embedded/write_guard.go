package embedded

import (
	"debug/elf"
	"encoding/binary"
	"os"
	"slices"
	"syscall"

	"github.com/ebitengine/purego"

	"github.com/decant-etl/decant/internal/base/message"
)

// failedWriteStatus is what the engine ends with when its disk refuses a write.
const failedWriteStatus = 74

// guardWrites makes a failed write end the engine at once, which loses nothing, as any kill does.
// Unlike the ClickHouse server, chDB passes over such a failure: on a full disk, a merge would
// put a cut part in the place of whole ones. So the library's calls of write go to guardedWrite.
func guardWrites(library string, handle uintptr) error {
	slot, entry, err := offsetsIn(library)
	if err != nil {
		return err
	}
	loadedEntry, err := purego.Dlsym(handle, entryPoint)
	if err != nil {
		return err
	}
	if libcWrite, err = purego.Dlsym(handle, "write"); err != nil {
		return err
	}
	slot += loadedEntry - entry
	page := uintptr(os.Getpagesize())
	if _, _, errno := syscall.Syscall(syscall.SYS_MPROTECT, slot&^(page-1), page, syscall.PROT_READ|syscall.PROT_WRITE); errno != 0 {
		return errno
	}
	var memcpy func(to uintptr, from *uintptr, size uintptr)
	purego.RegisterLibFunc(&memcpy, handle, "memcpy")
	memcpy(slot, &guardedWrite, 8)
	return nil
}

// guardedWrite is the address of a C function like write, which only x86-64 has. It leaves harmless failures to libcWrite.
var guardedWrite, libcWrite uintptr //nolint:unused // the assembly reads libcWrite

// offsetsIn finds where the library keeps the address of write, and where its entry point lies.
func offsetsIn(library string) (slot, entry uintptr, err error) {
	file, err := elf.Open(library)
	if err != nil {
		return 0, 0, err
	}
	defer func() { _ = file.Close() }()
	symbols, err := file.DynamicSymbols()
	if err != nil {
		return 0, 0, err
	}
	find := func(name string) int {
		return slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == name })
	}
	write, start, calls := find("write"), find(entryPoint), file.Section(".rela.plt")
	if write >= 0 && start >= 0 && calls != nil {
		var call elf.Rela64
		for table := calls.Open(); binary.Read(table, file.ByteOrder, &call) == nil; {
			if int(elf.R_SYM64(call.Info)) == write+1 { // symbols lacks the null one
				return uintptr(call.Off), uintptr(symbols[start].Value), nil
			}
		}
	}
	return 0, 0, message.Error("embedded.library_mismatch", "version", engineVersion)
}
