"""The agents' vectors on disk, by content, so that a start encodes only the texts that are new."""

import hashlib
import logging
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from threadkeep.search.encoder import Encoder, Floats

log = logging.getLogger(__name__)


def encode_all(texts: Sequence[str], encoder: Encoder, folder: Path) -> Floats:
    keys = [hashlib.sha256(text.encode()).digest()[:16] for text in texts]
    folder.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(folder / f"vectors-{encoder.fingerprint}.sqlite", timeout=30)) as db:
        db.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL)")
        known = dict(db.execute("SELECT key, vector FROM vectors"))
        new = {
            key: encoder.encode_example(text).tobytes()
            for key, text in zip(keys, texts, strict=True)
            if key not in known
        }
        with db:
            db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", new.items())
    known |= new
    return np.frombuffer(b"".join(known[key] for key in keys), dtype=np.float32).reshape(len(keys), encoder.size)
