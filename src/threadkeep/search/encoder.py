"""A text as vectors: one for its meaning, from an ONNX sentence encoder, and one for its spelling."""

import hashlib
import re
import threading
from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from threadkeep.core.errors import ProjectError, Unavailable
from threadkeep.search.text import MAX_CHARACTERS, script, words

Floats = NDArray[np.float32]

TOKENIZER = "tokenizer.json"
MODELS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
MAX_TOKENS = 128
TOKENS_OF_A_KNOWN_SCRIPT = 600
MULTILINGUAL_VOCABULARY = 100_000

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_loading = threading.Lock()

Packed = NDArray[np.int8]

VERSION = 2
"""Part of the cache's name. Raise it when a text's numbers change."""

SPELLING_SIZE = 768
SHARED_LENGTH = 0.25
CONTRAST = 0.75
"""A token's vector takes on some of the whole text's meaning. This much is taken back out for a stretch of it."""
_FIRST_DENSE_SCRIPT = "\u0e00"
_IDEOGRAPHS = "\u3040", "\u9fff"


class Encoder:
    """A tokenizer and an ONNX model, which together turn a text into a unit vector."""

    def __init__(self, tokenizer: Path, model: Path) -> None:
        options = onnxruntime.SessionOptions()
        # Requests are short, so threads pay off across requests and not within one.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(str(model), options, providers=["CPUExecutionProvider"])
        self._inputs = [given.name for given in self._session.get_inputs()]
        if unknown := set(self._inputs) - {"input_ids", "attention_mask", "token_type_ids"}:
            raise ValueError(f"it takes {', '.join(sorted(unknown))}")
        self._output = [self._session.get_outputs()[0].name]
        spec = Tokenizer.from_file(tokenizer)
        spec.padding, spec.truncation = None, Truncation(MAX_TOKENS)
        self._tokenizer = spec.compile()
        self._opening_tokens = len(self._tokenizer.encode("").ids) // 2
        self.kind = "multilingual" if self._tokenizer.get_vocab_size() >= MULTILINGUAL_VOCABULARY else "english"
        """Which of the fitted models of confidence suits it."""
        self.fingerprint = _digest(tokenizer, model)
        # For agents' texts only: projects in one process share them, and users' requests are never kept.
        self.encode_example = lru_cache(maxsize=4096)(self.encode)

    def reads(self, char: str) -> bool:
        """Whether it has a real vocabulary in this character's script, and not only a few letters."""
        return char < "\u0250" or self._tokens_by_script[script(char)] >= TOKENS_OF_A_KNOWN_SCRIPT

    def has_word(self, word: str) -> bool:
        return self._tokenizer.token_to_id(word) is not None

    @cached_property
    def _tokens_by_script(self) -> Counter[str]:
        tokens = (self._tokenizer.decode([token]) for token in self._tokenizer.get_vocab().values())
        return Counter(script(token[-1]) for token in tokens if token)

    def encode(self, text: str) -> Floats:
        """The text's vector."""
        return _pooled(self.encode_tokens(text))

    def encode_tokens(self, text: str) -> Floats:
        """One pass of the model: a vector for each token, or a single row if the model pools them itself.

        There are no batches: in a quantized model, a vector would depend on the other texts.
        """
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = self._session.run(self._output, {name: feed[name] for name in self._inputs})[0][0]
        return np.atleast_2d(output)

    def token_span(self, text: str, start: int, end: int) -> slice:
        """The rows of `encode_tokens(text)` for `text[start:end]`, which must not begin or end inside a word."""
        before, through = (self._tokenizer.encode(text[:at].rstrip(), add_special_tokens=False) for at in (start, end))
        return slice(self._opening_tokens + len(before.ids), self._opening_tokens + len(through.ids))


def _pooled(tokens: Floats) -> Floats:
    return unit(tokens.mean(axis=0, dtype=np.float32))


def load_encoder(name: str, root: Path, setting: str = "search.encoder") -> Encoder:
    """The encoder in a folder, or of that name on the Hugging Face hub. A process loads each only once.

    `setting` is the one that names it, for errors.
    """
    folder = root / Path(name).expanduser()
    with _loading:
        if folder.is_dir():
            tokenizer, model = _in_folder(folder.resolve(), setting)
        elif _HUB_NAME.fullmatch(name):
            tokenizer, model = _from_hub(name, setting)
        else:
            raise ProjectError(f"{setting}: {folder} is not a folder, and {name!r} is not a hub name (owner/model).")
        try:
            return _load(tokenizer, model)
        except Exception as error:  # Neither library has a base class for its errors.
            raise ProjectError(f"{setting}: cannot use {model} with {tokenizer} as a text encoder: {error}") from error


_load = cache(Encoder)


def _in_folder(folder: Path, setting: str) -> tuple[Path, Path]:
    model = next((folder / file for file in MODELS if (folder / file).is_file()), None)
    if model is None or not (folder / TOKENIZER).is_file():
        raise ProjectError(f"{setting}: {folder} must hold {TOKENIZER} and one of {', '.join(MODELS)}.")
    return folder / TOKENIZER, model


@cache
def _from_hub(name: str, setting: str) -> tuple[Path, Path]:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache
    from huggingface_hub.errors import RemoteEntryNotFoundError

    quantized, full = MODELS[:2]
    try:
        for file in (quantized, full):
            tokenizer, model = try_to_load_from_cache(name, TOKENIZER), try_to_load_from_cache(name, file)
            if isinstance(tokenizer, str) and isinstance(model, str):
                return Path(tokenizer), Path(model)
        # With no network this fails at once, where a download would try again for half a minute.
        get_hf_file_metadata(hf_hub_url(name, TOKENIZER), timeout=15)
        tokenizer = hf_hub_download(name, TOKENIZER)
        try:
            return Path(tokenizer), Path(hf_hub_download(name, quantized))
        except RemoteEntryNotFoundError:
            return Path(tokenizer), Path(hf_hub_download(name, full))
    except Exception as error:  # The hub's client raises its own errors, its HTTP library's and the system's.
        raise Unavailable(
            f"{setting}: {name!r} is not a folder, and it cannot be downloaded from the Hugging Face hub "
            f"({type(error).__name__}). Check the name and the network, or name a folder that holds {TOKENIZER} and "
            "model.onnx.",
            code="encoder_unavailable",
        ) from error


def _digest(*files: Path) -> str:
    digest = hashlib.sha256()
    for file in files:
        with file.open("rb") as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()[:16]


class Vectors(NamedTuple):
    """The meaning and spelling vectors of one text, or of several as rows."""

    meaning: Floats
    spelling: Floats


class Encoded(NamedTuple):
    """A text after one pass of the encoder."""

    text: str
    meaning: Floats
    tokens: Floats | None
    """None if some of the text is in a script that the encoder does not know."""


class Features:
    """Computes a text's meaning vector with an encoder, corrected for what all of that encoder's vectors share."""

    def __init__(self, encoder: Encoder, unrelated: Floats) -> None:
        """`unrelated` holds the encoder's vectors for texts that have nothing in common.

        Some encoders put all texts close together. Taking away most of what unrelated texts share gives similarity
        about the same scale with every encoder.
        """
        self._encoder = encoder
        shared = unrelated.mean(axis=0)
        self._offset = shared * max(0.0, 1 - SHARED_LENGTH / float(np.linalg.norm(shared)))
        self.fingerprint = (
            f"{encoder.fingerprint}{VERSION}{crc32(np.rint(self._offset * 100).astype(np.int8).tobytes()):08x}"
        )
        """Differs between two that give a text different vectors."""

    def foreign_share(self, text: str) -> float:
        """How much of the text, from 0 to 1, is in scripts that the encoder does not know."""
        found = [] if text.isascii() else words(text)
        return sum(len(word) for word in found if not self._encoder.reads(word[0])) / max(1, sum(map(len, found)))

    def encode(self, text: str) -> Encoded:
        """The meaning vector, with the token vectors from which `meaning_within` reads a stretch of the text."""
        if self.foreign_share(text := text[:MAX_CHARACTERS]):
            return Encoded(text, self.meaning(text), None)
        tokens = self._encoder.encode_tokens(text)
        return Encoded(text, unit(_pooled(tokens) - self._offset), tokens)

    def meaning_within(self, whole: Encoded, start: int, end: int) -> Floats | None:
        """The meaning of `whole.text[start:end]` with no further pass, or None if the pass did not cover it."""
        span = self._encoder.token_span(whole.text, start, end)
        if whole.tokens is None or not span.start < span.stop < len(whole.tokens):
            return None
        own = _pooled(whole.tokens[span])
        return unit(unit(own + CONTRAST * (own - _pooled(whole.tokens))) - self._offset)

    def meaning(self, text: str, *, remember: bool = False) -> Floats:
        """The meaning vector. For words in a script that the encoder does not know, their spelling is used."""
        found = words(text := text[:MAX_CHARACTERS])
        encode = self._encoder.encode_example if remember else self._encoder.encode
        foreign = [word for word in found if not self._encoder.reads(word[0])]
        if not foreign:
            return unit(encode(text) - self._offset)
        vector = unit(_spelling(foreign, len(self._offset))) * sum(map(len, foreign))
        if known := " ".join(word for word in found if self._encoder.reads(word[0])):
            vector += unit(encode(known) - self._offset) * len(known)
        return vector


def vectors_of(text: str, meaning: Floats) -> Vectors:
    return Vectors(unit(meaning), unit(_spelling(words(text[:MAX_CHARACTERS]), SPELLING_SIZE)))


def pack(text: str, meaning: Floats) -> Packed:
    """Both vectors at one byte a number, which loses no accuracy and makes the index a quarter of the size."""
    parts = meaning, _spelling(words(text[:MAX_CHARACTERS]), SPELLING_SIZE)
    return np.concatenate([np.rint(part * (127 / (np.abs(part).max() or 1))) for part in parts]).astype(np.int8)


def unpack(packed: Packed) -> Vectors:
    return Vectors(meanings(packed), unit(packed[..., -SPELLING_SIZE:].astype(np.float32)))


def meanings(packed: Packed) -> Floats:
    return unit(packed[..., :-SPELLING_SIZE].astype(np.float32))


def unit(vectors: Floats) -> Floats:
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))
    scaled: Floats = vectors / np.maximum(lengths, 1e-9)[..., None]
    return scaled


def _spelling(found: Sequence[str], size: int) -> Floats:
    """Words, pairs of words and runs of letters, hashed. No weight depends on the catalogue, so rows can be cached."""
    pieces = [f"{first} {second}" for first, second in set(pairwise(found))]
    for word in set(found):
        padded = f" {word} "
        length = 2 if word[0] >= _FIRST_DENSE_SCRIPT else 4
        pieces += [padded, *[padded[start : start + length] for start in range(max(1, len(padded) - length + 1))]]
        if _IDEOGRAPHS[0] <= word[0] <= _IDEOGRAPHS[1]:
            pieces += word
    hashes = np.fromiter(map(crc32, map(str.encode, pieces)), np.int64, len(pieces))
    return np.bincount(hashes % size, weights=(hashes >> 31) * 2 - 1, minlength=size).astype(np.float32)
