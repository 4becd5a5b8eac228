"""General methods for chains, rules and seeded runs. They know no family of learners."""
