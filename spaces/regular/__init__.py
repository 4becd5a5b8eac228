"""Spaces whose languages are regular, and may be infinite. Each is reduced exactly to a finite list."""
