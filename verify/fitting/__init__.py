"""Which grammars account for observed forms."""
