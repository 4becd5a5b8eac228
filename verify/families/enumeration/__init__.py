"""Verdicts, success and inputs of identification by enumeration."""
