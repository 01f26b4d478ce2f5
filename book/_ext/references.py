"""An author-year list of works, to match the citations."""

from typing import Any

from pybtex.plugin import register_plugin
from pybtex.style.formatting.plain import Style
from pybtex.style.labels import BaseLabelStyle
from pybtex.style.template import field, join, names, optional, sentence, tag, words
from sphinx.application import Sphinx


class Labels(BaseLabelStyle):
    def format_labels(self, entries: Any) -> Any:
        for entry in entries:
            surnames = (p.rich_last_names[-1] for p in entry.persons["author"])
            yield f"{', '.join(map(str, surnames))} {entry.fields['year']}"


class AuthorYear(Style):
    default_label_style = Labels
    default_name_style = "lastfirst"

    def __init__(self) -> None:
        super().__init__(abbreviate_names=True)

    def template(self, entry: Any) -> Any:
        def given(*parts: Any) -> Any:
            return optional[join[parts]]

        def em(name: str) -> Any:
            return tag("em")[field(name)]

        authors = names("author", sep=", ", sep2=" and ", last_sep=" and ")
        return words[
            sentence[words[authors, join["(", field("year"), ")"]]],
            sentence[em("title") if entry.type == "book" else field("title")],
            sentence[
                given(em("journal")),
                given("In ", em("booktitle")),
                given("edited by ", names("editor", sep=", ", last_sep=" and ")),
                given(field("series")),
                given(field("volume"), given("(", field("number"), ")")),
                given(field("pages")),
                given(field("edition"), " edition"),
                given(field("publisher")),
                given(field("institution")),
                given(field("howpublished")),
                given("no. ", field("number")) if entry.type == "techreport" else "",
            ],
            self.format_web_refs(entry),
            sentence[given(field("note"))],
        ]

    get_article_template = get_book_template = get_inproceedings_template = template
    get_misc_template = get_techreport_template = template


def setup(app: Sphinx) -> dict[str, bool]:
    register_plugin("pybtex.style.formatting", "author_year", AuthorYear)
    return {"parallel_read_safe": True}
