"""The page's token and port, remembered for the user and kept out of the audit file, which may be shared."""

import hashlib
import json
import secrets
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from platformdirs import user_state_path

from truegain.core.files import save_new
from truegain.evidence.audit_file import AuditFile


@dataclass(frozen=True)
class Address:
    token: str = field(default_factory=lambda: secrets.token_urlsafe(16))
    port: int | None = None


def recall(file: AuditFile) -> Address:
    """The address at which this user last served `file`, or a new one."""
    with suppress(OSError, ValueError, TypeError):
        return Address(**json.loads(_path(file).read_bytes()))
    return Address()


def remember(file: AuditFile, address: Address) -> bool:
    """False if it cannot be saved, as for a user with no home folder."""
    path = _path(file)
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        save_new(path, json.dumps(asdict(address)).encode(), private=True)
    except (OSError, ValueError):
        return False
    return True


def _path(file: AuditFile) -> Path:
    name = hashlib.sha256(file.digest.encode() + bytes(file.path.resolve())).hexdigest()[:32]
    return user_state_path("truegain", appauthor=False) / "pages" / f"{name}.json"
