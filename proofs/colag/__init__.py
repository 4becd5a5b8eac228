"""The CoLAG domain: its published figures, and who learns which of its targets."""
