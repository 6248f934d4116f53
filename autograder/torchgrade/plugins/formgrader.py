"""Formgrader puts students' names and ids into its pages unescaped, and has no hook for that."""

from html import escape
from typing import Any
from urllib.parse import quote

from nbconvert import HTMLExporter
from nbformat import NotebookNode
from nbgrader.server_extensions.formgrader.base import BaseHandler

_stock_render = BaseHandler.render


def escape_names() -> None:
    BaseHandler.render = _render
    BaseHandler.exporter = property(_exporter)


def _render(handler: BaseHandler, name: str, **values: Any) -> str:
    if "student_id" in values:  # it lands in URLs, scripts and text alike
        values["student_id"] = quote(values["student_id"], safe="@")
    if "resources" in values:
        values["resources"] = _escaped(values["resources"])
    return _stock_render(handler, name, **values)


def _exporter(handler: BaseHandler) -> HTMLExporter:
    """The exporter of the marking page."""
    exporter = handler.settings["nbgrader_exporter"]
    if not handler.settings.get("torchgrade_escapes_names"):
        handler.settings["torchgrade_escapes_names"] = True
        exporter.register_preprocessor(_escape_resources, enabled=True)
    return exporter


def _escape_resources(notebook: NotebookNode, resources: dict[str, Any]) -> tuple[Any, Any]:
    return notebook, _escaped(resources)


def _escaped(resources: dict[str, Any]) -> dict[str, Any]:
    for key in ("student", "first_name", "last_name", "notebook_path", "filename"):
        if resources.get(key):
            resources[key] = escape(resources[key])
    return resources
