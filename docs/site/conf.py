"""Sphinx's settings for the manual's site. `make docs` builds it into `build/site`.

The sources are the repository's own README, pages and notebooks, so that their links also work in a
checkout. The extensions beside this file add what only the site has.
"""

import sys
from pathlib import Path

import card_envs

sys.path.insert(0, str(Path(__file__).parents[2]))

project = "card-envs"
release = card_envs.__version__
extensions = [
    "myst_nb",
    "sphinx.ext.autodoc",
    "sphinx_copybutton",
    "docs.site.navigation",
    "docs.site.notebooks",
    "docs.site.reference",
    "docs.site.replays",
    "docs.site.tables",
]

root_doc = "README"
include_patterns = ["*.md", "docs/**.md", "docs/reference/*.rst", "notebooks/*.ipynb"]
exclude_patterns = [".*", "build", "runs"]

myst_enable_extensions = ["html_image"]
myst_heading_anchors = 3
nb_execution_mode = "off"  # notebooks are stored with their outputs, and the tests run them
nb_render_markdown_format = "myst"  # the default has no tables
smartquotes = False

default_role = "code"  # docstrings quote code as Markdown does
add_module_names = False
python_use_unqualified_type_names = True
python_maximum_signature_line_length = 80
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = project
html_static_path = ["static"]
html_css_files = ["site.css"]
copybutton_selector = "div.highlight:not(.cell_output *) pre"
html_copy_source = False
html_show_copyright = False
