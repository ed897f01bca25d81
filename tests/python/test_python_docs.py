"""The examples of docs/python.md run, in order, and the stubs match the compiled module."""

import ast
import re

from voxql import _core


def test_the_examples_run(root, python, tmp_path):
    page = (root / "docs/python.md").read_text()
    blocks = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    # A worker process imports the script, so the cluster's example is one of its own.
    for number, script in enumerate(["\n".join(blocks[:-1]), blocks[-1]]):
        (tmp_path / f"example{number}.py").write_text(script)
        process = python(f"example{number}.py")
        output, errors = process.communicate()
        assert process.returncode == 0, errors
        assert output.splitlines() == re.findall(r"^ *print\(.*\)  # (.*)$", script, re.MULTILINE)


def test_the_stubs_name_what_the_module_has(root):
    def public(names):
        return {name for name in names if not name.startswith("_")}

    def defined(node):
        return {item.name: item for item in node.body if isinstance(item, ast.ClassDef | ast.FunctionDef)}

    stubs = defined(ast.parse((root / "python/voxql/_core.pyi").read_text()))
    assert public(stubs) == public(vars(_core))
    for name, node in stubs.items():
        if isinstance(node, ast.ClassDef):
            assert public(defined(node)) == public(vars(getattr(_core, name)))
