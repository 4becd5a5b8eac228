"""What a verdict rests on, saved in a folder and checked again."""
