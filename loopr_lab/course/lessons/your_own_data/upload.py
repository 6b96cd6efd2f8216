"""An upload button for files of any size.

The one in ipywidgets sends a file whole, and Jupyter drops a message of over 10 MB without a word.
"""

from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

from anywidget import AnyWidget
from traitlets import Unicode


class Upload(AnyWidget):
    _esm = Path(__file__).with_name("upload.js").read_text(encoding="utf-8")
    label = Unicode().tag(sync=True)

    def __init__(
        self, label: str, on_piece: Callable[[float], None], on_file: Callable[[str, bytes], None]
    ) -> None:
        super().__init__(label=label)
        self.on_piece, self.on_file = on_piece, on_file
        self.content = bytearray()
        self.on_msg(self.receive)

    def receive(self, _widget: object, piece: dict[str, Any], buffers: list[bytes]) -> None:
        self.content[piece["start"] :] = buffers[0]
        if len(self.content) < piece["size"]:
            self.on_piece(len(self.content) / piece["size"])
            self.send({"name": piece["name"], "received": len(self.content)})
        else:
            self.on_file(Path(piece["name"]).name, bytes(self.content))
            self.content.clear()


def keep(path: Path, content: bytes) -> Path:
    """Save `content` at `path`, or beside a different file that has that name."""
    if not (path.is_file() and path.read_bytes() == content):
        path = unused(path)
        path.write_bytes(content)
    return path


def unused(path: Path) -> Path:
    """`path` or, if that is taken, the first of `name-2`, `name-3`... that is not."""
    names = (path if n == 1 else path.with_stem(f"{path.stem}-{n}") for n in count(1))
    return next(name for name in names if not name.exists())
