"""Chapter 3: cue-based learning."""
