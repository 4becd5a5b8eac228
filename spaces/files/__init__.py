"""Reading and writing users' files.

Bytes become `text`, text and `workbooks` become `grids` of rows, and the `sheet_reader` turns a grid into
one of the `sheets`, which hold `columns`. A sheet becomes a space in `table` or `colag`, and counts in
`corpus`. Their steps are in `tables` and `corpora`. What may have been meant otherwise is found by `doubts`.
"""
