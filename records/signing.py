"""Ed25519 signatures in OpenSSH's format (PROTOCOL.sshsig), so that `ssh-keygen -Y verify` checks them too.

The same key and message always give the same text. A signature carries its own public key, so it names
nobody until that key is found in a list that the reader got elsewhere.
"""

import base64
import hashlib
import os
import re
import sys
import warnings
from dataclasses import dataclass, field
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from ..engine import InputError
from ..engine.activity import paused
from ..inputs.userfiles import read_text

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

PLAN_NAMESPACE = "darkforest-plan"
PACKET_NAMESPACE = "darkforest-packet"
PASSPHRASE_VARIABLE = "DARKFOREST_KEY_PASSPHRASE"

_MAGIC = b"SSHSIG"
_VERSION = (1).to_bytes(4)
_KIND = b"ssh-ed25519"
_BEGIN, _END = "-----BEGIN SSH SIGNATURE-----", "-----END SSH SIGNATURE-----"
_MAKE_ONE = "Make one with: ssh-keygen -t ed25519 -f KEY"
_FIELD = re.compile(r'(?:[^\s"]|"[^"]*+")++')
_OPTION = re.compile(r'(?:[^,"]|"[^"]*+")++')


@dataclass(frozen=True)
class Key:
    public: bytes  # as SSH sends it
    private: "Ed25519PrivateKey" = field(repr=False)

    @property
    def fingerprint(self) -> str:
        return _fingerprint(self.public)


@dataclass(frozen=True)
class Signed:
    # "unknown": sound, and no list was given. "unlisted": sound, but the list does not allow its key.
    status: Literal["trusted", "unknown", "unlisted", "invalid"]
    fingerprint: str | None = None
    signer: str | None = None  # as the reader's list calls them
    reason: str | None = None

    @property
    def failed(self) -> bool:
        return self.status in ("unlisted", "invalid")

    def words(self) -> str:
        if self.status == "invalid":
            return f"INVALID signature: {self.reason}"
        if self.status == "trusted":
            return f"signed by {self.signer} ({self.fingerprint})"
        rest = self.reason or "that shows nothing about who signed until it is checked with --signers"
        return f"a valid signature by an unknown key ({self.fingerprint}); {rest}"


def load_key(path: str | os.PathLike[str], passphrase: str | None = None) -> Key:
    """A locked key takes `passphrase`, or else the environment's, or else one typed at the terminal."""
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
    from cryptography.hazmat.primitives.serialization import load_ssh_private_key

    text = read_text(Path(path), 2**20)
    if "BEGIN OPENSSH PRIVATE KEY" not in text:
        if text.lstrip().startswith("ssh-"):
            raise InputError(f"{path} is a public key. Give the private one: the same name without .pub.")
        raise InputError(f"{path} is not an OpenSSH private key. {_MAKE_ONE}")
    password = None
    try:
        with warnings.catch_warnings(action="ignore"):  # of old kinds of key, which are refused below
            try:
                private = load_ssh_private_key(text.encode(), None)
            except TypeError:
                password = (passphrase or _passphrase(path)).encode(errors="surrogateescape")
                private = load_ssh_private_key(text.encode(), password)
    except InputError:
        raise
    except (UnsupportedAlgorithm, NotImplementedError):
        private = None
    except ValueError:
        problem = "the passphrase is wrong" if password else "the key is damaged. Restore it from a copy"
        raise InputError(f"{path}: {problem}.") from None
    if not isinstance(private, Ed25519PrivateKey):
        raise InputError(f"{path} is not a plain Ed25519 key. {_MAKE_ONE}")
    return Key(_pack(_KIND, private.public_key().public_bytes_raw()), private)


def _passphrase(path: str | os.PathLike[str]) -> str:
    given = os.environ.get(PASSPHRASE_VARIABLE)
    if not given and sys.stdin is not None and sys.stdin.isatty():
        from getpass import getpass

        try:
            with paused():
                given = getpass(f"Passphrase for {path}: ")
        except EOFError:
            given = None
    if not given:
        raise InputError(f"{path} has a passphrase. Type it at a terminal, or set {PASSPHRASE_VARIABLE}.")
    return given


def sign(message: bytes, key: Key, namespace: str) -> str:
    scope = (namespace.encode(), b"", b"sha512")
    signature = key.private.sign(_MAGIC + _pack(*scope, hashlib.sha512(message).digest()))
    blob = _MAGIC + _VERSION + _pack(key.public, *scope, _pack(_KIND, signature))
    text = base64.b64encode(blob).decode()
    return "\n".join([_BEGIN, *(text[at : at + 70] for at in range(0, len(text), 70)), _END, ""])


def read_signature(file: Path) -> str:
    """As much of the file as is checked. Nothing past that may be published with it."""
    with file.open("rb") as stream:
        return stream.read(2**16).decode(errors="replace").replace("\r\n", "\n")


def check(
    message: bytes, signature: str, namespace: str, signers: str | os.PathLike[str] | None = None
) -> Signed:
    """`signers` is an allowed-signers or .pub file. Only a fault in that file raises; never the signature."""
    allowed = None if signers is None else _allowed(Path(signers), namespace)
    try:
        public = _signer_of(message, signature, namespace)
    except ValueError as error:
        return Signed("invalid", reason=str(error))
    if allowed is None:
        return Signed("unknown", _fingerprint(public))
    if public not in allowed:
        return Signed("unlisted", _fingerprint(public), reason=f"{signers} does not allow that key")
    return Signed("trusted", _fingerprint(public), allowed[public])


def _signer_of(message: bytes, signature: str, namespace: str) -> bytes:
    from cryptography.exceptions import InvalidSignature
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

    try:
        text = signature.lstrip("\ufeff").strip()
        if len(text) > 2**14 or not (text.startswith(_BEGIN) and text.endswith(_END)):
            raise ValueError
        blob = base64.b64decode("".join(text[len(_BEGIN) : -len(_END)].split()), validate=True)
        if not blob.startswith(_MAGIC + _VERSION):
            raise ValueError
        public, scope, _, algorithm, inner = _unpack(blob[len(_MAGIC + _VERSION) :])
        (key_kind, raw_key), (kind, raw) = _unpack(public), _unpack(inner)
        if not (key_kind == kind == _KIND and algorithm in (b"sha256", b"sha512")):
            raise ValueError
        key = Ed25519PublicKey.from_public_bytes(raw_key)
    except ValueError:
        raise ValueError("it is not an SSH signature by an Ed25519 key") from None
    if scope != namespace.encode():
        raise ValueError(f"it was made for another purpose than {namespace}")
    try:
        key.verify(
            raw, _MAGIC + _pack(scope, b"", algorithm, hashlib.new(algorithm.decode(), message).digest())
        )
    except InvalidSignature:
        raise ValueError("this is not what was signed") from None
    return public


def _allowed(path: Path, namespace: str) -> dict[bytes, str]:
    """Who each key is, of those that may sign for `namespace` now. The format is in ssh-keygen(1)."""
    allowed: dict[bytes, str] = {}
    any_key = False
    for number, line in enumerate(read_text(path, 2**20).split("\n"), 1):
        if "PRIVATE KEY-----" in line:
            raise InputError(f"{path} is a private key. Give the public one, which ends in .pub.")
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        fields: list[str] = _FIELD.findall(line)
        try:
            # A key's bytes begin with the length of its kind's name.
            at = next(at for at in range(min(3, len(fields) - 1)) if fields[at + 1].startswith("AAAA"))
            public = base64.b64decode(fields[at + 1], validate=True)
            _unpack(public)
            if at < 2 or all(_permits(option, namespace) for option in _OPTION.findall(fields[1])):
                allowed.setdefault(public, fields[0].strip('"') if at else " ".join(fields[2:]) or path.name)
        except (StopIteration, ValueError, OverflowError):
            raise InputError(
                f"{path}, line {number}: is not a signer. Write NAME ssh-ed25519 KEY, or give a .pub file."
            ) from None
        any_key = True
    if not any_key:
        raise InputError(f"{path} lists no key. Give an allowed-signers file or a .pub file.")
    return allowed


def _permits(option: str, namespace: str) -> bool:
    name, _, value = option.replace('"', "").partition("=")
    match name.lower():
        case "namespaces":
            fitting = [each for each in value.split(",") if fnmatchcase(namespace, each.removeprefix("!"))]
            return bool(fitting) and not any(each.startswith("!") for each in fitting)
        case "valid-after" | "valid-before" as bound:
            moment = datetime.strptime(value.rstrip("Zz").ljust(14, "0"), "%Y%m%d%H%M%S")
            moment = moment.replace(tzinfo=UTC) if value[-1] in "Zz" else moment.astimezone()
            return (datetime.now(UTC) >= moment) == (bound == "valid-after")
        case "cert-authority":
            return False  # such a key vouches for certificates, and is no signer itself
        case _:
            raise ValueError(name)


def _fingerprint(public: bytes) -> str:
    return "SHA256:" + base64.b64encode(hashlib.sha256(public).digest()).decode().rstrip("=")


def _pack(*strings: bytes) -> bytes:
    return b"".join(len(each).to_bytes(4) + each for each in strings)


def _unpack(data: bytes) -> list[bytes]:
    strings: list[bytes] = []
    at = 0
    while at < len(data):
        start = at + 4
        at = start + int.from_bytes(data[at:start])
        if at > len(data):
            raise ValueError
        strings.append(data[start:at])
    return strings
