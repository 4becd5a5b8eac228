"""What is true of a cue design: its verdict, the report on its cues, and its waiting times."""
