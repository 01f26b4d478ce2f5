"""The role {homework}`hw1`: a download, and a Binder link if there is an address."""

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxRole

from book._ext.launch import binder_link


class HomeworkLinks(SphinxRole):
    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        path = f"homework/release/{self.text}/{self.text}.ipynb"
        download = addnodes.download_reference(reftarget=f"/{path}")
        download += nodes.inline(text=f"Download {self.text}.ipynb")
        self.set_source_info(download)
        links: list[nodes.Node] = [download]
        options = self.config.html_theme_options  # launch.py put the address here.
        if options["repository_url"]:
            binder = binder_link(options, path)
            text = f"Open {self.text} on Binder"
            links += [nodes.Text(" · "), nodes.reference(text=text, refuri=binder)]
        return links, []


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_role("homework", HomeworkLinks())
    return {"parallel_read_safe": True}
