"""Encrypts secrets for the store with AES-256-GCM, under a master key or a key file."""

import base64
import hashlib
import os
import secrets
import tempfile
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

_NONCE_BYTES = 12


class Vault:
    def __init__(self, key_file: Path, master_key: str | None, previous_master_key: str | None) -> None:
        self._key_file = key_file
        self._master_key = master_key
        self._previous_master_key = previous_master_key

    def seal(self, text: str, context: str) -> str:
        """It opens only with the same `context`."""
        if self._master_key is None and not self._key_file.exists():
            self._make_key_file()
        nonce = secrets.token_bytes(_NONCE_BYTES)
        return base64.b64encode(nonce + self._ciphers()[0].encrypt(nonce, text.encode(), context.encode())).decode()

    def open(self, sealed: str, context: str) -> str | None:
        """None if no key fits. Older keys are tried too, so that a key can be changed without a stop."""
        for cipher in self._ciphers():
            with suppress(InvalidTag, ValueError):
                raw = base64.b64decode(sealed)
                return cipher.decrypt(raw[:_NONCE_BYTES], raw[_NONCE_BYTES:], context.encode()).decode()
        return None

    def _ciphers(self) -> list[AESGCM]:
        current, previous = self._from_master_keys
        local = [AESGCM(self._key_file.read_bytes())] if self._key_file.exists() else []
        return [*current, *local, *previous]

    @cached_property
    def _from_master_keys(self) -> tuple[list[AESGCM], list[AESGCM]]:
        return _derived(self._master_key), _derived(self._previous_master_key)

    def _make_key_file(self) -> None:
        self._key_file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=self._key_file.parent) as draft:
            draft.write(AESGCM.generate_key(256))
            draft.flush()
            os.fsync(draft.fileno())
            with suppress(FileExistsError):  # Another process was first, and its key stands.
                os.link(draft.name, self._key_file)


def _derived(master_key: str | None) -> list[AESGCM]:
    if master_key is None:
        return []
    return [AESGCM(hashlib.scrypt(master_key.encode(), salt=b"permitwork vault", n=2**14, r=8, p=1, dklen=32))]
