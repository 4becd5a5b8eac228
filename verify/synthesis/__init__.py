"""Finding learners that work: cue designs, and schedules of barriers."""
