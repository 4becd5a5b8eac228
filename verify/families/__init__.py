"""What is true of each kind of learner: a folder for each family, and one registry."""
