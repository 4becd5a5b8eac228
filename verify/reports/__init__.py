"""Any command's result as a page, a figure, or tables for a spreadsheet or a paper."""

from learnability.verify.reports.figures import draw, save_figure
from learnability.verify.reports.page import save_html
from learnability.verify.reports.tables import save_table

__all__ = ["draw", "save_figure", "save_html", "save_table"]
