import pytest

from docs.generate import FOLDER, PAGES, page_text


@pytest.mark.parametrize("name", PAGES)
def test_a_generated_page_is_current(name):
    current = (FOLDER / name).read_text(encoding="utf-8") == page_text(name)
    assert current, f"docs/{name} is out of date; run make docs"
