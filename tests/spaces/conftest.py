import pytest


@pytest.fixture
def saved(tmp_path):
    """A function that saves some text as a file, and returns its path."""

    def saved(text, name="t.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return saved
