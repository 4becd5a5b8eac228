"""Cue designs (Chapter 3): ordered steps, each of which watches the input for a cue."""

from learnability.learners.designs.design import Branch, Design, Step
from learnability.learners.designs.files import load_design, to_toml, write_design

__all__ = ["Branch", "Design", "Step", "load_design", "to_toml", "write_design"]
