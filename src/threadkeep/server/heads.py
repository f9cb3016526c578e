"""A limit on the address and headers of a request."""

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

_HEAD_BYTES = 64 * 1024


class LimitedHeads(HttpToolsProtocol):
    """uvicorn's own keeps headers without end, at up to twenty times their size, even a stranger's."""

    _pending = 0

    def data_received(self, data: bytes) -> None:
        self._pending += len(data)
        super().data_received(data)
        if self._pending > _HEAD_BYTES and not self.transport.is_closing():
            self.send_400_response(f"The request's address and headers are larger than {_HEAD_BYTES:,} bytes.")

    def on_headers_complete(self) -> None:
        self._pending = 0
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._pending = 0
        super().on_body(body)
