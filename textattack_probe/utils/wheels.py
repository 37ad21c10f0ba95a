"""Writes a wheel of pure Python, and finds what its modules need."""

import ast
import base64
import hashlib
import io
import sys
import zipfile
from collections.abc import Iterable, Mapping
from importlib.util import resolve_name
from pathlib import Path

_WHEEL = "Wheel-Version: 1.0\nGenerator: textattack-probe\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
_READABLE_FILE = 0o100644 << 16


def wheel_of(name: str, version: str, files: Mapping[str, bytes], fields: Iterable[str]) -> tuple[str, bytes]:
    """Return the file name and the content of a wheel of one package. Equal arguments give equal bytes.

    Args:
        files: The package's files, by their paths inside it.
        fields: Further lines for its metadata.
    """
    info = f"{name}-{version}.dist-info"
    metadata = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}", *fields, ""]
    members = {f"{name}/{path}": content for path, content in sorted(files.items())}
    members |= {f"{info}/METADATA": "\n".join(metadata).encode(), f"{info}/WHEEL": _WHEEL.encode()}
    record = [f"{path},sha256={_hash(content)},{len(content)}\n" for path, content in members.items()]
    members[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for path, content in members.items():
            member = zipfile.ZipInfo(path)
            member.external_attr = _READABLE_FILE
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return f"{name}-{version}-py3-none-any.whl", buffer.getvalue()


def _hash(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()


def libraries_of(package: Path, modules: Iterable[str]) -> set[str]:
    """Return the third-party libraries that these modules of a package import, directly or by relative imports."""
    waiting, seen, libraries = [f"{package.name}.{module}" for module in modules], set(), set()
    while waiting:
        place = package.parent.joinpath(*(name := waiting.pop()).split("."))
        path = place / "__init__.py" if place.is_dir() else place.with_suffix(".py")
        if name in seen or not path.is_file():
            continue
        seen.add(name)
        waiting.append(parent := name.rpartition(".")[0] or name)
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.level:
                base = resolve_name("." * node.level + (node.module or ""), name if place.is_dir() else parent)
                waiting += [base, *(f"{base}.{alias.name}" for alias in node.names)]
            elif isinstance(node, ast.ImportFrom):
                libraries.add(str(node.module))
            elif isinstance(node, ast.Import):
                libraries.update(alias.name for alias in node.names)
    return {library.partition(".")[0] for library in libraries} - sys.stdlib_module_names
