"""Reading and writing users' files.

Bytes become `text`, text and `workbooks` become `grids` of rows, and a grid becomes a sheet of `columns`.
A sheet becomes a space in `table`, `pattern_table` or `colag`, and counts in `corpus`, whose steps are in
`corpora`. What may have been meant otherwise is found by `doubts`.
"""
