"""Results of `check`, `prove` and `markov` as pages, figures and tables."""

from learnability.verify.reports.figures import save_figure
from learnability.verify.reports.page import save_html
from learnability.verify.reports.tables import save_table

__all__ = ["save_figure", "save_html", "save_table"]
