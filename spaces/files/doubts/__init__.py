"""Signs that a file means something else than it literally says.

A column of remarks that is taken for a parameter, a mistyped value and a form with a stray mark each give
another space than was meant, and so may change a verdict. Each sign is an error until the user settles it.
The signs for a table look only at the space that it lists, so the writer can tell what will read back.
"""
