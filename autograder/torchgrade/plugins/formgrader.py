"""Formgrader puts students' names and ids into its pages unescaped. This escapes them."""

from html import escape
from typing import Any
from urllib.parse import quote

from nbconvert.preprocessors import Preprocessor
from nbformat import NotebookNode
from nbgrader.server_extensions.formgrader.base import BaseHandler

_stock_render = BaseHandler.render


class EscapeNames(Preprocessor):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        # Only the marking page has a hook. Formgrader makes this class once, when it starts.
        BaseHandler.render = _render

    def preprocess(
        self, notebook: NotebookNode, resources: dict[str, Any]
    ) -> tuple[NotebookNode, dict[str, Any]]:
        resources.update(_escaped(resources))
        return notebook, resources


def _render(handler: BaseHandler, name: str, **values: Any) -> str:
    if "student_id" in values:  # it lands in URLs, scripts and text alike
        values["student_id"] = quote(values["student_id"], safe="@")
    if "resources" in values:
        values["resources"].update(_escaped(values["resources"]))
    return _stock_render(handler, name, **values)


def _escaped(resources: dict[str, Any]) -> dict[str, str]:
    keys = ("student", "first_name", "last_name", "notebook_path", "filename")
    return {key: escape(resources[key]) for key in keys if resources.get(key)}
