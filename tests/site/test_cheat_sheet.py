"""The cheat sheet, as a browser prints it."""

import re

import pytest

from tests.site.audit import visit

PAGE = "book/cheat-sheet.html"
A4_TEXT_WIDTH = 703  # In pixels: 210 mm less two margins of 12 mm. Letter is wider.


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_it_prints_on_exactly_two_pages(tab, site, paper):
    assert visit(tab, site, PAGE) == []
    tab.evaluate("async () => { await document.fonts.ready }")
    assert len(re.findall(rb"/Type\s*/Page\b", tab.pdf(format=paper))) == 2


def test_every_formula_fits_its_printed_column(tab, site):
    visit(tab, site, PAGE)
    tab.set_viewport_size({"width": A4_TEXT_WIDTH, "height": 1000})
    tab.emulate_media(media="print")
    column = tab.locator("#the-elbo h2").bounding_box()["width"]
    widths = tab.eval_on_selector_all(
        "#cheat-sheet mjx-math", "all => all.map(e => e.getBoundingClientRect().width)"
    )
    assert 0 < max(widths) <= column < A4_TEXT_WIDTH / 2
