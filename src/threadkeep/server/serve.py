"""Running the server: in this process, or in workers that share its socket."""

import errno
import socket
from collections.abc import Callable
from pathlib import Path

from threadkeep.core.errors import InvalidInput, Unavailable
from threadkeep.server import worker


def serve(
    folder: Path,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    workers: int = 1,
    reload: bool = False,
    on_ready: Callable[[str], None] | None = None,
) -> None:
    """Blocks until the server is stopped, after which the process must end. `on_ready`
    gets its URL once it takes requests.

    Raises a `ThreadkeepError` when it cannot start.
    """
    if workers < 1:
        raise InvalidInput("There must be at least one worker.")
    with _listen(host, port) as listener:
        shown = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        url = f"http://{f'[{shown}]' if ':' in shown else shown}:{listener.getsockname()[1]}"

        def ready() -> None:
            if on_ready:
                on_ready(url)

        if workers == 1 and not reload:
            worker.run(folder, listener, ready)
        else:
            from threadkeep.server.supervisor import Supervisor

            Supervisor(Path(folder).resolve(), listener, workers, reload=reload).run(ready)


def _listen(host: str, port: int) -> socket.socket:
    """Requests that come while the project loads wait in the socket's backlog."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OverflowError:
        raise InvalidInput("The port must be from 0 to 65535.") from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise Unavailable(f"Port {port} is in use. Stop what is using it, or pick another with --port.") from None
        reason = str(error.strerror or error).partition(" (while")[0]
        raise Unavailable(f"Cannot listen on {host}, port {port}: {reason}.") from None
