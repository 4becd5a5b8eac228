"""Cue designs (Chapter 3): ordered steps, each of which watches the input for a cue."""

from learnability.learners.designs.design import Design
from learnability.learners.designs.files import load_design, to_toml, write_design
from learnability.learners.designs.syntax import Branch, Step

__all__ = ["Branch", "Design", "Step", "load_design", "to_toml", "write_design"]
