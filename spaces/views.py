"""How a space or a design looks in a notebook."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape


def view(subject: object, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """HTML with an object's `repr`, less its angle brackets, over a table of text."""

    def row(tag: str, cells: Sequence[str]) -> str:
        return "".join(f'<{tag} style="text-align: left">{escape(cell)}</{tag}>' for cell in cells)

    body = "".join(f"<tr>{row('td', cells)}</tr>" for cells in rows)
    table = f"<table><thead><tr>{row('th', columns)}</tr></thead><tbody>{body}</tbody></table>"
    return in_notebook(f"<p>{escape(repr(subject)[1:-1])}</p>{table}")


def parameters_view(space: object, parameters: Mapping[str, Sequence[str]]) -> str:
    """The view of a space: its size, and the values of each parameter."""
    rows = ([parameter, ", ".join(values)] for parameter, values in parameters.items())
    return view(space, ["parameter", "values"], rows)


def in_notebook(html: str) -> str:
    """HTML in which Jupyter does not take the text between two dollar signs for mathematics."""
    return f'<div class="tex2jax_ignore mathjax_ignore">\n{html}\n</div>'
