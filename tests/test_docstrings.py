"""What `help()` tells of each public name."""

import doctest
import inspect
import pydoc
import re
from dataclasses import dataclass
from importlib import import_module

import pytest

from tests.support import ROOT

MODULES = re.findall(r"reference/([\w.]+)\.md", (ROOT / "mkdocs.yml").read_text("utf-8"))
SLOW_EXAMPLES = ("guinote_agents.analysis", "guinote_train")


def public_objects(module):
    package = import_module(module)
    return {name: getattr(package, name) for name in package.__all__}


def listed(doc, section):
    found = "".join(re.findall(rf"^{section}:\n((?: .*\n?)+)", doc, re.MULTILINE))
    return set(re.findall(r"^    \**(\w+): \S", found, re.MULTILINE))


def public(names):
    return {name for name in names if not name.startswith("_")} - {"self", "cls"}


def faults_of_function(name, function):
    if not (doc := inspect.getdoc(function)):
        yield f"{name} has no docstring"
    elif callable(function):
        for each in sorted(public(inspect.signature(function).parameters) ^ listed(doc, "Args")):
            yield f"{name} and its Args differ in {each}"


def faults_of_class(name, cls):
    doc = inspect.cleandoc(cls.__doc__ or "")
    if not doc or doc.startswith(f"{name}("):  # as a dataclass or a named tuple writes its own
        yield f"{name} has no docstring"
    ours = [base for base in cls.__mro__ if base.__module__.startswith(("guinote_", __name__))]
    fields = public(field for base in ours for field in inspect.get_annotations(base))
    is_protocol = getattr(cls, "_is_protocol", False)
    has_init = not is_protocol and any("__init__" in vars(base) for base in ours)
    arguments = public(inspect.signature(cls.__init__).parameters) if has_init else set()
    inherited = "\n".join(inspect.cleandoc(base.__doc__ or "") for base in ours)
    for each in sorted(fields - listed(inherited, "Attributes")):
        yield f"{name} lacks {each} in its Attributes"
    for each in sorted((arguments ^ listed(doc, "Args")) - fields):
        yield f"{name} and its Args differ in {each}"
    for each in sorted(public(member for base in ours for member in vars(base)) - fields):
        member = getattr(cls, each)
        if inspect.isroutine(member) or isinstance(member, property):
            yield from faults_of_function(f"{name}.{each}", member)


@pytest.mark.parametrize("module", MODULES)
def test_every_public_name_and_argument_is_described(module):
    package, faults = import_module(module), []
    for name, value in public_objects(module).items():
        if inspect.isclass(value):
            faults += faults_of_class(name, value)
        elif callable(value):
            faults += faults_of_function(name, value)
        elif f"`{name}`" not in package.__doc__:  # a constant can hold no docstring
            faults.append(f"{name} is not in the docstring of {module}")
    assert not faults, "\n".join(faults)


def test_what_is_left_out_is_found():
    @dataclass
    class Bare:
        size: int

        @property
        def silent(self): ...

        def stale(self, new):
            """Its argument was renamed.

            Args:
                old: Gone.
            """

    assert list(faults_of_class("Bare", Bare)) == [
        "Bare has no docstring",
        "Bare lacks size in its Attributes",
        "Bare.silent has no docstring",
        "Bare.stale and its Args differ in new",
        "Bare.stale and its Args differ in old",
    ]


def test_every_package_with_public_names_is_in_the_reference():
    packages = [path.parent.name for path in ROOT.glob("*/guinote_*/__init__.py")]
    assert {name for name in packages if getattr(import_module(name), "__all__", ())} < {*MODULES}


@pytest.mark.parametrize("module", MODULES)
def test_help_shows_every_public_name(module):
    """A name that is loaded on first use is shown only if the package's `__dir__` has it."""
    package = import_module(module)
    assert set(package.__all__) <= set(dir(package))
    text = pydoc.render_doc(package, renderer=pydoc.plaintext)
    for name in package.__all__:
        assert re.search(rf"^    (class )?{name}\b", text, re.MULTILINE), name


def examples():
    for module in MODULES:
        for name, value in public_objects(module).items():
            for test in (
                doctest.DocTestFinder().find(value, name, globs={}) if callable(value) else ()
            ):
                if test.examples:
                    is_slow = value.__module__.startswith(SLOW_EXAMPLES)
                    yield pytest.param(test, id=test.name, marks=[pytest.mark.full] * is_slow)


@pytest.mark.parametrize("example", list(examples()))
def test_the_example_runs(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    report = []
    assert not doctest.DocTestRunner(verbose=False).run(example, out=report.append).failed, "".join(
        report
    )
