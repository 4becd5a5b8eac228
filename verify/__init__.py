"""What is true of a learner on a space. Each command of the command line is a function here."""
