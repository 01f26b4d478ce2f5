"""On the package's page, examples run as copied and methods link to their source."""

from bs4 import BeautifulSoup

import lectures_src as ls
from tests.site.audit import SITE, visit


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


def test_every_method_links_to_its_definition():
    def soup(path):
        return BeautifulSoup((SITE / "book" / path).read_bytes(), "html.parser")

    methods, files = soup("api.html").select("dl.py.method > dt[id]"), {}
    assert methods
    assert [m["id"] for m in methods if not m.select("a:has(.viewcode-link)")] == []
    for method in methods:
        link = method.select_one("a:has(.viewcode-link)")
        path, _, anchor = link["href"].partition("#")
        if path not in files:
            files[path] = soup(path)
        name = method["id"].rpartition(".")[2]
        assert f"def {name}(" in files[path].find(id=anchor).get_text()


def test_every_public_method_of_a_model_is_listed():
    page = BeautifulSoup((SITE / "book/api.html").read_bytes(), "html.parser")
    classes = (getattr(ls, name) for name in ls.__all__)
    models = [kind for kind in classes if hasattr(kind, "logpdf")]
    entries = (f'dt[id^="lectures_src.{kind.__name__}."]' for kind in models)
    listed = {entry["id"].split(".")[-1] for entry in page.select(",".join(entries))}
    public = {name for kind in models for name in dir(kind) if name[0] != "_"}
    fields = {name for kind in models for name in kind.__dataclass_fields__}
    assert "predict" in public
    assert public - fields - listed == set()
