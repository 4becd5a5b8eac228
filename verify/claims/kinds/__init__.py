"""The kinds of claim. The class `Kind` in module `x` checks claims with `kind = "x"`."""
