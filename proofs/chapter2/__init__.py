"""Chapter 2: enumeration, and subsets."""
