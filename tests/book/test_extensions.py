"""A small chapter, built with the real configuration, as a page and as notebooks."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import ModuleType

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from tools import notebooks

ROOT = Path(__file__).parents[2]
URL = "https://github.com/owner/em.book"
FRONT = """\
# Front

```{route}
01-one..sec-01-aside % all of it
```
"""
GLOSSARY = """\
# Glossary

```{glossary}
local maximum
  A peak. See {ref}`sec-01-main`.
```
"""
LESSON = r"""# One

Local maxima are low, yet a local maximum may be the highest.

(sec-01-main)=
## Main

````{prf:lemma} Halves
:label: halves
Two halves make a whole:

$$
a + a
= 1
$$ (eq-sum)
````

````{prf:proof}
:class: dropdown
Add them.

```{derivation}
a + a &= 2a % collect terms
&= 1 % by {eq}`eq-sum`
```
````

````{question}
What does {prf:ref}`halves` say?

```{answer}
Halves add up.
```
````

(sec-01-aside)=
## Aside (optional)

A lead.

The rest.

## Exercises

```{quiz}
Which is a half?

- [ ] $1/3$.

  Too small.
- [x] $|{-1/2}|$.

  Twice it is one.
```

```{exercise} ★ Thirds
:label: thirds
Try three.
```

```{solution-start} thirds
:class: dropdown
```
The secret is this.
"""
SLOW_PRINT = 'print(1, end=" ")\n__import__("time").sleep(0.5)\nprint(2)'


def code(source, *tags):
    return new_code_cell(source, metadata={"tags": list(tags)})


def build(root, address):
    for name in "book/_ext", "book/_static", "book/_templates", "tools":
        shutil.copytree(ROOT / name, root / name)
    shutil.copy(ROOT / "_config.yml", root)
    chapters = "[{file: book/01-one}, {file: book/glossary}]"
    files = {
        "_toc.yml": "format: jb-book\nroot: book/index\n"
        f"options: {{numbered: 2}}\nchapters: {chapters}\n",
        "book/index.md": FRONT,
        "book/glossary.md": GLOSSARY,
        "book/references.bib": "",
    }
    for name, text in files.items():
        (root / name).write_text(text, encoding="utf-8")
    opening, rest = LESSON.split("(sec-01-main)=")
    cells = [
        new_markdown_cell(opening),
        code("import math", "imports"),
        code(SLOW_PRINT),
        code("assert math.pi > 3", "pins"),
        new_markdown_cell(f"(sec-01-main)={rest}"),
        code("third = 1 / 3"),
        new_markdown_cell("```{solution-end}\n```"),
    ]
    notebook = new_notebook(cells=cells, metadata=notebooks.METADATA)
    nbformat.write(notebook, root / "book/01-one.ipynb")
    command = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()"]
    environment = os.environ | {"BOOK_REPO_URL": address}
    subprocess.run(
        [*command, "build", "-W", "."], cwd=root, env=environment, check=True
    )
    return root / "_build/html"


def read(site, name):
    return BeautifulSoup((site / f"book/{name}.html").read_bytes(), "html.parser")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return build(tmp_path_factory.mktemp("book"), URL)


@pytest.fixture(scope="module")
def page(site):
    return read(site, "01-one")


def edition(site, name="01-one"):
    return nbformat.read(site / f"notebooks/{name}.ipynb", as_version=4)


def text_of(notebook):
    return "\n".join(cell.source for cell in notebook.cells)


def test_printed_text_arrives_whole_and_pins_are_gone(page):
    assert [pre.text for pre in page.select(".cell_output pre")] == ["1 2\n"]
    assert "assert" not in page.article.text


@pytest.mark.parametrize(
    ("words", "hidden"),
    [
        ("Add them", False),
        ("collect terms", True),
        ("Halves add up", True),
        ("A lead", False),
        ("The rest", True),
        ("Too small", True),
        ("The secret", True),
    ],
)
def test_what_is_folded(page, words, hidden):
    text = page.article.find(string=lambda text: words in text)
    assert bool(text.find_parent("details")) == hidden


def test_only_the_first_use_of_a_term_is_linked(page):
    links = [(a.text, a["href"]) for a in page.select("a.term")]
    assert links == [("Local maxima", "glossary.html#term-local-maximum")]


def test_a_route_counts_only_what_a_first_reader_sees(site):
    # 13 words in the opening, 16 in the main section and none in the optional one.
    cells = [td.text for td in read(site, "index").select("tbody tr td")]
    assert cells[:4] == ["1", "The start to Aside (optional)", "30", "all of it"]


def test_edition_is_plain_markdown_with_the_sites_numbers(site):
    text = text_of(edition(site))
    for expected in [
        "## 1.1 Main",
        "> **Lemma 1.1 (Halves)**",
        r"> $$a + a = 1 \tag{1.1}$$",
        "\n**Proof.** Add them.\n\n<details>",
        "(by (1.1))",
        "What does Lemma 1.1 say?",
        "<summary>Choose (b)</summary>",
        "> **Exercise 1.1 (★ Thirds)**",
    ]:
        assert expected in text
    assert "```{" not in text and "assert" not in text


def test_a_starter_stands_where_the_solution_was(site):
    chapter, solutions = edition(site), edition(site, "solutions/01-one")
    assert chapter.cells[-1].metadata.tags == ["starter"]
    for secret in "The secret", "third =":
        assert secret in text_of(solutions) and secret not in text_of(chapter)


def test_buttons_lead_to_the_edition(page):
    assert {
        "https://mybinder.org/v2/gh/owner/em.book/main"
        "?urlpath=lab/tree/notebooks/01-one.ipynb",
        "https://colab.research.google.com/github/owner/em.book"
        "/blob/gh-pages/notebooks/01-one.ipynb",
        "../notebooks/01-one.ipynb",
    } <= {a["href"] for a in page.select(".article-header-buttons a")}


def test_without_an_address_there_is_only_the_download(tmp_path):
    page = read(build(tmp_path, ""), "01-one")
    links = [a["href"] for a in page.select(".article-header-buttons a, a[href^=http]")]
    assert links == ["../notebooks/01-one.ipynb"]


def test_folded_set_up_installs_the_package_on_colab_alone(site, monkeypatch):
    cell, commands = edition(site).cells[1], []
    assert cell.metadata.jupyter.source_hidden
    monkeypatch.setattr(subprocess, "check_call", commands.append)
    exec(cell.source, {})
    assert commands == []
    monkeypatch.setitem(sys.modules, "google.colab", ModuleType("colab"))
    exec(cell.source, {})
    assert commands == [[sys.executable, "-m", "pip", "install", f"git+{URL}"]]


def test_publishing_puts_the_edition_on_a_branch_and_changes_nothing_here(
    site, tmp_path
):
    def git(*words):
        return subprocess.check_output(["git", *words], cwd=clone, text=True)

    remote, clone = tmp_path / "remote.git", tmp_path / "clone"
    clone.mkdir()
    git("init", "--bare", remote)
    git("clone", remote, ".")
    shutil.copy(ROOT / ".gitignore", clone)
    git("add", ".gitignore")
    git("-c", "user.name=A", "-c", "user.email=a@example.org", "commit", "-m", "First")
    built = shutil.copytree(site, clone / "_build/html")
    for _ in "first time", "again":
        subprocess.run([ROOT / "tools/publish.sh", built], cwd=clone, check=True)
    published = git("-C", remote, "ls-tree", "-r", "--name-only", "gh-pages").split()
    assert {".nojekyll", "index.html", "notebooks/01-one.ipynb"} <= set(published)
    assert git("status", "--porcelain") == ""
