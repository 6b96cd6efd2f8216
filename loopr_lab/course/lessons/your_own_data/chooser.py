"""The form's first part: a file, its sheet, and the columns of arms, dates and ids."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import ipywidgets as w

from loopr_lab.course.kit.markup import callout
from loopr_lab.course.lessons.your_own_data.fields import errors_shown
from loopr_lab.course.lessons.your_own_data.upload import Upload, keep
from loopr_lab.errors import InputError, LooprError
from loopr_lab.files import typed_path
from loopr_lab.language import _
from loopr_lab.verdict.reading.outline import Outline, arm_labels, outline_of, sheet_names
from loopr_lab.verdict.reading.table import name_key

USUAL_ARMS = ("variante", "variant", "arm", "group", "grupo", "version")


class FileChooser:
    """It keeps the file's `outline`, and calls `on_change` whenever that is new or in doubt."""

    def __init__(
        self, fields: dict[str, Any], folder: Callable[[], Path], on_change: Callable[[], None]
    ) -> None:
        self.fields, self.folder, self.on_change = fields, folder, on_change
        self.outline, self.status = Outline(), w.HTML()
        self.upload = Upload(_("Upload"), self._show_progress, self._take_upload)
        fields["file"].observe(self.open, "value")
        fields["sheet"].observe(self._offer_columns, "value")
        fields["variant"].observe(self._offer_arms, "value")

    @property
    def path(self) -> Path:
        """JupyterLab's *Copy Path* starts at the course's top folder, and not beside the lesson."""
        typed = typed_path(self.fields["file"].value.strip().strip("\"'"))
        return next(filter(os.path.exists, [typed, ".." / typed]), typed)

    def open(self, _change: object = None) -> None:
        if not self.fields["file"].value.strip():
            self.outline = Outline()
            self.status.value = callout("info", _("Upload a file, or type its path."))
            self.on_change()
            return
        sheet, sheets = self.fields["sheet"], []
        with suppress(LooprError, OSError):  # reading the columns will say why
            sheets = sheet_names(self.path)
        sheet.layout.display = None if len(sheets) > 1 else "none"
        sheet.offer(sheets, sheet.value if sheet.value in sheets else "")
        self._offer_columns()

    def _offer_columns(self, _change: object = None) -> None:
        fields, sheet = self.fields, self.fields["sheet"]
        self.outline, self.status.value = Outline(), ""
        with errors_shown(fields, self.status):
            if len(sheet.names) > 1 and not sheet.value:
                raise InputError(_("this workbook has several sheets; choose one under --sheet"))
            chosen = [fields[name].value for name in ("variant", "metric") if fields[name].value]
            self.outline = outline_of(self.path, sheet.value or None, [*USUAL_ARMS, *chosen])
            keys = {name_key(name): name for name in self.outline.columns}
            arms = next((keys[key] for key in USUAL_ARMS if key in keys), "")
            guesses = {"variant": arms, "date": self.outline.day, "id": keys.get("id", "")}
            for name, guess in guesses.items():
                kept = keys.get(name_key(fields[name].value or ""), guess)
                fields[name].offer(self.outline.columns, kept)
            self._offer_arms()
        self.on_change()

    def _offer_arms(self, _change: object = None) -> None:
        if not (column := self.fields["variant"].value):
            return
        with errors_shown(self.fields, self.status):
            labels = arm_labels(self.path, column, self.fields["sheet"].value or None)
            keys = {name_key(label): label for label in labels}
            for name in "ab":
                # Only a person knows which label is the candidate, unless it is called B.
                chosen = name_key(self.fields[name].value or "")
                self.fields[name].offer(labels, keys.get(chosen, keys.get(name, "")))

    def _show_progress(self, share: float) -> None:
        self.fields["file"].value = ""  # so that the last file is never judged in this one's place
        self.status.value = callout("info", _("Uploading: {share:.0%}", share=share))

    def _take_upload(self, name: str, content: bytes) -> None:
        self._show_progress(1)
        with errors_shown(self.fields, self.status):
            self.fields["file"].value = os.path.relpath(keep(self.folder() / name.strip(), content))
