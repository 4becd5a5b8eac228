"""The steps by which `files.table` reads a space: the `roles` of its columns, its `checks` and `patterns`."""
