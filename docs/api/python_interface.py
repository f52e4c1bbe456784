"""Copies the public definitions of the Python package into plain modules, for Doxygen to read.

The package defines them in private modules, under which Doxygen would otherwise list them. A public
definition without a docstring is an error.

Usage: python_interface.py FOLDER
"""

import ast
import sys
from collections.abc import Iterator
from pathlib import Path

PACKAGE = Path(__file__).parents[2] / "bindings/python/assay"
Definition = ast.FunctionDef | ast.ClassDef


def statements_in(module: str) -> list[ast.stmt]:
    (path,) = PACKAGE.glob(f"{module}.py*")
    return ast.parse(path.read_text()).body


def public_in(statements: list[ast.stmt]) -> Iterator[Definition]:
    return (item for item in statements if isinstance(item, Definition) and not item.name.startswith("_"))


def exported() -> Iterator[Definition]:
    for statement in statements_in("__init__"):
        if isinstance(statement, ast.ImportFrom) and str(statement.module).startswith("assay."):
            names = {alias.name for alias in statement.names}
            definitions = public_in(statements_in(str(statement.module).removeprefix("assay.")))
            yield from (item for item in definitions if item.name in names)


def interface_of(definition: Definition) -> Definition:
    if ast.get_docstring(definition) is None:
        sys.exit(f"python_interface: {definition.name} is public, and has no docstring")
    members: list[ast.stmt] = []
    if isinstance(definition, ast.ClassDef):
        members += [item for item in definition.body if isinstance(item, ast.AnnAssign)]
        members += map(interface_of, public_in(definition.body))
    definition.body = [definition.body[0], *members]
    return definition


def main(folder: Path) -> None:
    (folder / "assay").mkdir(parents=True, exist_ok=True)
    # This outer package keeps the Python names apart from the C++ namespace.
    (folder / "__init__.py").touch()
    for module, definitions in (("__init__", exported()), ("torch", public_in(statements_in("torch")))):
        body = [statements_in(module)[0], *map(interface_of, definitions)]
        (folder / "assay" / f"{module}.py").write_text(ast.unparse(ast.Module(body, [])) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
