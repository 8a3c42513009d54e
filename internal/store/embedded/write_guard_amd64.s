#include "go_asm.h"
#include "textflag.h"

#define SYS_write 1
#define SYS_exit_group 231
#define EIO 5
#define EFBIG 27
#define ENOSPC 28
#define EROFS 30
#define EDQUOT 122

GLOBL ·guardedWrite(SB), NOPTR, $8
DATA ·guardedWrite(SB)/8, $write<>(SB)

// The engine's threads and signal handlers call this, so it runs no Go code. DI, SI and DX hold C's arguments, which are the kernel's too.
TEXT write<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ $SYS_write, AX
	SYSCALL
	TESTQ AX, AX
	JS failed
	RET

failed:
	CMPL DI, $2 // the log may lose lines
	JLS harmless
	CMPQ AX, $-ENOSPC
	JEQ stop
	CMPQ AX, $-EDQUOT
	JEQ stop
	CMPQ AX, $-EFBIG
	JEQ stop
	CMPQ AX, $-EROFS
	JEQ stop
	CMPQ AX, $-EIO
	JEQ stop

harmless:
	// Nothing was written, so libc may try again, and set errno.
	MOVQ ·libcWrite(SB), AX
	JMP AX

stop:
	MOVQ $const_failedWriteStatus, DI
	MOVQ $SYS_exit_group, AX
	SYSCALL
	JMP stop
