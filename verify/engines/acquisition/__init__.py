"""What learners come to hold from any speech, and what follows when they become the next speakers."""
