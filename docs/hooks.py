"""MkDocs's hook. The site is laid out like the repository, so one link works in both."""

import ast
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page

ROOT = Path(__file__).parent.parent
SHOWN_AS_TEXT = ("", ".py", ".toml", ".js", ".ts", ".html", ".json", ".cpp")


class SourcePage(File):
    """Shows a file or a folder of the repository, and answers to its path."""

    def is_documentation_page(self) -> bool:
        return True


def on_files(files: Files, config: MkDocsConfig) -> Files:
    site = Files(file for file in files if file.src_dir != config.docs_dir or file.is_css())
    pages = sorted(Path(config.docs_dir).rglob("*.md"))
    for path in [ROOT / "README.md", ROOT / "CHANGELOG.md", *pages]:
        _add(path.relative_to(ROOT).as_posix(), site, config, InclusionLevel.INCLUDED)
    for module in re.findall(r"reference/([\w.]+)\.md", str(config.nav)):
        site.append(File.generated(config, f"reference/{module}.md", content=_reference(module)))
    waiting = list(site.documentation_pages())
    while waiting:
        for path in _linked_paths(waiting.pop()):
            if site.get_file_from_path(path) is None:
                file = _add(path, site, config, InclusionLevel.NOT_IN_NAV)
                if file.is_documentation_page():
                    waiting.append(file)
    return site


def on_page_content(html: str, page: Page, files: Files, **_: object) -> str:
    """A docstring names a page by its bare path, which reads well in `help()`. Link it."""

    def link(path: re.Match[str]) -> str:
        if (file := files.get_file_from_path(path[0])) is None:
            raise PluginError(f"a docstring in {page.file.name} names {path[0]}, which is no page")
        return f'<a href="{file.url_relative_to(page.file)}">{path[0]}</a>'

    is_reference = page.file.src_uri.startswith("reference/")
    return re.sub(r"docs/[\w/-]+\.md", link, html) if is_reference else html


def _linked_paths(page: File) -> Iterator[str]:
    """Those that are in the repository. MkDocs reports the others."""
    for target in re.findall(r"\]\(([^)#\s]+)", page.content_string):
        path = posixpath.normpath(posixpath.join(posixpath.dirname(page.src_uri), target))
        if not path.startswith(("/", "..")) and (ROOT / path).exists():
            yield path


def _add(path: str, site: Files, config: MkDocsConfig, inclusion: InclusionLevel) -> File:
    if (ROOT / path).suffix in SHOWN_AS_TEXT:
        file = SourcePage.generated(config, path, content=_listing(path), inclusion=inclusion)
        file.dest_uri = f"{path}.html"
    else:
        file = File(path, str(ROOT), config.site_dir, False, inclusion=inclusion)
    site.append(file)
    return file


def _listing(path: str) -> str:
    source = ROOT / path
    if source.is_dir():
        names = sorted(each.name for each in source.glob("[!._]*"))
        body = "\n".join(f"- [{name}]({source.name}/{name})" for name in names)
    else:
        body = f"````{source.suffix[1:]}\n{source.read_text('utf-8')}\n````"
    return f"# {path}\n\n{body}\n"


def _reference(module: str) -> str:
    folder = module.replace(".", "/")
    (source,) = [*ROOT.glob(f"{folder}/__init__.py"), *ROOT.glob(f"*/{folder}/__init__.py")]
    tree = ast.parse(source.read_text("utf-8"))
    (names,) = (
        ast.literal_eval(node.value)
        for node in tree.body
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "__all__"
    )
    entries = (f"::: {module}.{name}" for name in names)
    return "\n\n".join([f"# {module}", ast.get_docstring(tree) or "", *entries])
