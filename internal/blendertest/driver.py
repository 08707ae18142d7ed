"""Installs the zip as a user would, and then runs the code on each line of standard input."""

import ast
import importlib
import json
import os
import sys
import textwrap
import traceback
from typing import Any

import bpy


def install(archive: str) -> str:
    """Return the name of the add-on's package."""
    if bpy.app.version >= (4, 2):
        bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
        return "bl_ext.user_default.io_scene_quarry"
    bpy.ops.preferences.addon_install(filepath=archive)
    bpy.ops.preferences.addon_enable(module="io_scene_quarry")
    return "io_scene_quarry"


def run(code: str, names: dict[str, Any]) -> Any:
    tree = ast.parse(textwrap.dedent(code))
    last = tree.body.pop() if isinstance(tree.body[-1], ast.Expr) else None
    exec(compile(tree, "<test>", "exec"), names)
    return eval(compile(ast.Expression(last.value), "<test>", "eval"), names) if isinstance(last, ast.Expr) else None


def main() -> None:
    sys.path.insert(0, os.path.abspath("testdata"))
    names = {"bpy": bpy, "addon": importlib.import_module(install(sys.argv[-1]))}
    for line in sys.stdin.buffer:
        code, names["args"] = json.loads(line)
        try:
            reply = json.dumps(run(code, names), default=repr)
        except Exception:
            traceback.print_exc()
            reply = "null"
        sys.stdout.flush()
        sys.stderr.flush()
        with open(1, "wb", closefd=False) as output:
            output.write(f"\nreply {reply}\n".encode())


main()
