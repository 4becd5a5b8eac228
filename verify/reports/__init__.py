"""Results as pages, figures, tables and summaries."""
