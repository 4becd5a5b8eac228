"""Chapter 6 and the Appendix: the parser as a tool for parameter setting."""
