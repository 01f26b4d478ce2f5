"""Each example on the package's page runs as its copy button gives it."""

from tests.site.audit import visit


def test_copied_examples_run_alone(tab, site):
    tab.context.grant_permissions(["clipboard-read", "clipboard-write"])
    visit(tab, site, "book/api.html")
    buttons = tab.locator("article .doctest button.copybtn").all()
    assert len(buttons) == tab.locator("article pre", has_text=">>>").count() > 0
    for button in buttons:
        button.dispatch_event("click")
        example = tab.evaluate("navigator.clipboard.readText()")
        assert "import" in example
        exec(example, {"__name__": "__main__"})
