"""The deductive learners of Chapter 6: verdicts, why they stall, how long they take, and their cue designs."""
