"""The deductive learners of Chapter 6: verdicts, stalls, timing and equivalent cue designs."""
