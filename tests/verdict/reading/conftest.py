import pytest

from loopr_lab.verdict.reading import sources


@pytest.fixture(params=["row by row", "streamed"])
def save(request, tmp_path, monkeypatch):
    """Write a file. Each test runs twice: as a small file is read, and as a large one is."""

    def write(content, name="rows.csv", encoding="utf-8"):
        raw = content.encode(encoding) if isinstance(content, str) else content
        if request.param == "streamed":
            monkeypatch.setattr(sources, "HEAD_BYTES", max(1, min(len(raw), 2000)))
        path = tmp_path / name
        path.write_bytes(raw)
        return path

    return write
