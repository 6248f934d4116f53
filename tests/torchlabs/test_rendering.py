import pytest

from torchlabs._cards import Card, Row
from torchlabs._rendering import as_html

MARKUP = '<img src=x onerror="window.ran = true"> &amp; $x$ \\(y\\)'


@pytest.mark.slow
def test_text_stays_text_wherever_it_appears(page):
    row = Row("broken", MARKUP, f"`{MARKUP}`", ((MARKUP, MARKUP),), MARKUP)
    page.set_content(as_html(Card("broken", MARKUP, (row,), MARKUP)))
    assert page.inner_text("body").count(MARKUP) == 7
    assert page.locator("img").count() == 0
