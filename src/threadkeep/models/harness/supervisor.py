"""The CLI's parent, and process 1 of the sandbox. It runs as `python -I -S -c`, with only built-in modules.

It opens the loopback ports that the CLI will call and hands them to the server, which so serves a network that has no
way out. Then it runs the command that the server sends. When that command ends, or the server closes the control socket
or dies, it ends everything that the command started.
"""

import _socket
import _thread
import marshal
import os
import sys

SIGKILL, SIGPIPE = 9, 13  # Importing `signal` would double the time that this takes to start.


def supervise(control: _socket.socket) -> None:
    os.set_inheritable(control.fileno(), False)
    hand_over_ports(control)
    order = b""
    while len(order) < 8 + int.from_bytes(order[:8]):
        if not (received := control.recv(65536)):
            return
        order += received
    command, env = marshal.loads(order[8:])
    child = os.posix_spawn(command[0], command, env, setsid=True, setsigdef=[SIGPIPE])
    _thread.start_new_thread(watch, (control, child))
    # Process 1 also inherits every orphan.
    while (ended := os.wait())[0] != child:
        pass
    status = os.waitstatus_to_exitcode(ended[1])
    kill(child)
    os._exit(status if status >= 0 else 128 - status)


def hand_over_ports(control: _socket.socket) -> None:
    for _ in ("gateway", "tunnels"):
        port = _socket.socket()
        port.bind(("127.0.0.1", 0))
        port.listen(128)
        descriptor = port.fileno().to_bytes(4, sys.byteorder)
        control.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, descriptor)])
        port.close()


def watch(control: _socket.socket, child: int) -> None:
    try:
        control.recv(1)
    finally:
        kill(child)


def kill(group: int) -> None:
    """In a sandbox, the kernel ends the processes that left the group as soon as this one exits."""
    try:
        os.killpg(group, SIGKILL)
    except OSError:
        return


if __name__ == "__main__":
    try:
        supervise(_socket.socket(fileno=int(sys.argv[1])))
    except OSError as error:
        sys.exit(error.strerror)
