"""Tables for a paper."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from learnability.spaces import Space
from learnability.verify import markov, prove
from learnability.verify.core.tables import Table
from learnability.verify.reports import save_table
from learnability.verify.reports.latex import as_latex

PAPER = r"""\documentclass{article}
\usepackage{array,booktabs,longtable,fontspec}
\setmainfont{CMU Serif}
\begin{document}
\begin{table}\centering\input{ipa.tex}\caption{A short table floats.}\end{table}
\input{wide.tex} \input{wide.starts.tex} \input{long.tex}
\end{document}
"""


def can_compile():
    checks = [["kpsewhich", "booktabs.sty"], ["kpsewhich", "fontspec.sty"], ["fc-list", "-q", "CMU Serif"]]
    if not all(map(shutil.which, ["xelatex", "kpsewhich", "fc-list"])):
        return False
    return all(subprocess.run(check, capture_output=True).returncode == 0 for check in checks)


def column(*values):
    return re.findall(r"^(.*) \\\\$", as_latex(Table("t", ["x"], [[value] for value in values])), re.M)[1:]


def test_a_column_has_one_number_of_decimals_and_rounds_nothing_to_certainty():
    assert column(0.63333333, 1.0, 0.0, 0.99999) == ["0.633", "1.000", "0.000", r"\textgreater{}0.999"]
    assert column(4.71739, 1234.5678) == ["4.7", "1,234.6"]
    assert column(2e-9, 1.32e10) == [r"${2.00{\times}10^{-9}}$", r"${1.32{\times}10^{10}}$"]


def test_latex_makes_no_ligatures():
    assert column("x--x", "?`''") == ["x-{}-x", r"?\textasciigrave{}'{}'"]


def test_tables_compile_with_greek_and_ipa_and_fit_the_page(tmp_path, monkeypatch):
    if not can_compile():
        pytest.skip("needs XeLaTeX and the font CMU Serif")
    monkeypatch.chdir(tmp_path)
    values = {"σ-weight": ["ˈʃɪŋ", "αβγ ɐ̃ʔ", r"[a_b] $50% #\x{} ~^&"], "*ɡlottal": ["ʕ", "≈ → ⊂"]}
    save_table(prove(Space.from_rule(values, lambda g: ["ðə", " ".join(g.values())]), "tla"), "ipa.tex")
    measures = {"sd": True, "conditional": True, "quantile": 0.99, "inputs": 100, "per_start": True}
    save_table(markov("gibson-wexler", "tla", epsilon=["0", "1e-10"], **measures), "wide.tex")
    rows = [["a-claim-with-a-very-long-name" * 2, "x" * 150, "many words " * 20, n] for n in range(12)]
    Path("long.tex").write_text(as_latex(Table("long", ["claim", "word", "scope", "n"], rows)), "utf-8")
    Path("paper.tex").write_text(PAPER)
    done = subprocess.run(
        ["xelatex", "-no-pdf", "-halt-on-error", "paper.tex"], capture_output=True, timeout=120
    )
    log = Path("paper.log").read_text("utf-8", "replace")
    assert done.returncode == 0 and not re.findall("Overfull.*|Missing character.*", log), log
    assert int(re.search(r"\((\d+) pages", log)[1]) > 3
