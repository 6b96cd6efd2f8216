"""Reading cycles.jsonl and events.jsonl, which hold one JSON object on each line."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from loopr_lab.files import require_known_format


def read_records(path: Path, newest_format: int) -> list[dict[str, Any]]:
    """A line that a crash tore is passed over, so that it stops neither a run nor the watchdog."""
    rows = []
    for line in path.read_bytes().splitlines() if path.is_file() else []:
        with suppress(ValueError):
            rows.append(json.loads(line))
    records = [row for row in rows if isinstance(row, dict) and "version" in row]
    for record in records:
        require_known_format(path, record["version"], newest_format)
    return records
