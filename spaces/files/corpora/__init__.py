"""The steps by which `files.corpus` reads observed forms.

`roles` finds which column is which, as a `layout`. `languages` turns those columns into counts, with each
form in the space's `spelling`. `lists`, `tableaux` and `praat` serve the layouts of those names.
"""
