"""The first program inside the Linux sandbox. It imports nothing of Roost's, to start quickly.

The sandbox has a network of its own, with only a loopback. This opens the proxy's port there and
hands it to the worker outside, then shuts off Unix sockets and becomes the command. A read-only
mount does not stop a connection to a socket, and Docker's or tmux's would be a way out.
"""

import _socket as socket
import ctypes
import errno
import os
import signal
import struct
import sys

PORT = 3128
_LOAD, _IF_EQUAL, _IF_AT_LEAST, _IF_HAS_BIT, _RETURN = 0x20, 0x15, 0x35, 0x45, 0x06
_NUMBER, _ARCHITECTURE, _FIRST_ARGUMENT, _SECOND_ARGUMENT = 0, 4, 16, 24
_ALLOW, _REFUSE = 0x7FFF0000, 0x00050000 | errno.EPERM
_MACHINES = {"x86_64": (0xC000003E, 41, 53), "aarch64": (0xC00000B7, 198, 199)}
_X32_CALLS, _IO_URING_SETUP = 0x40000000, 425
_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER = 22, 2


def _hand_over_port() -> None:
    """The link stays open in the command, so that the worker sees when that has ended."""
    port, link = socket.socket(), socket.socket(socket.AF_UNIX)
    port.bind(("127.0.0.1", PORT))
    port.listen()
    link.connect("/dev/roost-proxy")
    link.sendmsg([b"."], [(socket.SOL_SOCKET, socket.SCM_RIGHTS, struct.pack("i", port.fileno()))])
    os.dup2(link.fileno(), 99)


def _refuse_unix_sockets() -> None:
    architecture, socket_call, socketpair_call = _MACHINES[os.uname().machine]
    # Each is an operation, how many to skip if true and if false, and an operand.
    steps = (
        (_LOAD, 0, 0, _ARCHITECTURE),
        (_IF_EQUAL, 0, 10, architecture),
        (_LOAD, 0, 0, _NUMBER),
        (_IF_AT_LEAST, 8, 0, _X32_CALLS),
        (_IF_EQUAL, 7, 0, _IO_URING_SETUP),  # A ring can open sockets with no system call.
        (_IF_EQUAL, 0, 2, socketpair_call),
        (_LOAD, 0, 0, _SECOND_ARGUMENT),
        (_IF_HAS_BIT, 4, 3, socket.SOCK_DGRAM),  # Half of such a pair can send to any address.
        (_IF_EQUAL, 0, 2, socket_call),
        (_LOAD, 0, 0, _FIRST_ARGUMENT),
        (_IF_EQUAL, 1, 0, socket.AF_UNIX),
        (_RETURN, 0, 0, _ALLOW),
        (_RETURN, 0, 0, _REFUSE),
    )
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    if ctypes.CDLL(None).prctl(_PR_SET_SECCOMP, ctypes.c_ulong(_SECCOMP_MODE_FILTER), program):
        sys.exit("roost: the sandbox could not shut off Unix sockets.")


if __name__ == "__main__":
    _hand_over_port()
    if sys.argv[1] != "open":
        _refuse_unix_sockets()
    # Python ignores these, and the command would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(sys.argv[2], sys.argv[2:])
