# SPDX-License-Identifier: GPL-3.0-or-later
"""Writes type stubs from the signatures that pybind11 puts into docstrings."""

import pathlib
import re
import sys
from typing import Any

from gnuradio import gpuwave

HEAD = """from collections.abc import Sequence
from typing import Any, Optional

from gnuradio import gr
"""
PLAIN = {"None", "bool", "bytes", "complex", "dict", "float", "int", "list", "str", "Optional"}


def type_of(text: str, container: str) -> str:
    text = re.sub(r"[\w.]*gpuwave_python\.", "", text).replace("List[", container + "[")
    names = set(re.findall(r"[\w.:]+", text)) - PLAIN - {container}
    text = {"dict": "dict[str, Any]", "list": "list[Any]"}.get(text, text)
    return text if all(hasattr(gpuwave, name) for name in names) else "Any"


def parameter_of(text: str) -> str:
    name, _, rest = text.partition(": ")
    kind, has_default, _ = rest.partition(" = ")
    if name == "self" or not kind:
        return name if name == "self" else f"{name}: Any"
    return f"{name}: {type_of(kind, 'Sequence')}{' = ...' if has_default else ''}"


def function_lines(name: str, function: Any) -> list[str]:
    signature = re.match(r"\w+\((.*)\) -> (.*)", function.__doc__ or "")
    if not signature:
        return []
    parameters = re.split(r", (?=\w+: |\*)", signature[1]) if signature[1] else []
    result = type_of(signature[2], "list")
    return [f"def {name}({', '.join(map(parameter_of, parameters))}) -> {result}: ..."]


def class_lines(name: str, kind: type) -> list[str]:
    base = kind.__bases__[0].__name__
    base = "gr.basic_block" if name == "block" else base if hasattr(gpuwave, base) else "object"
    body = [repr(kind.__doc__ or "")]
    for member, value in vars(kind).items():
        if isinstance(value, property):
            body.append(f"{member}: Any")
        elif isinstance(value, staticmethod):
            body += ["@staticmethod", *function_lines(member, value.__func__)]
        elif callable(value) and (member in ("__init__", "__call__") or member[0] != "_"):
            body += function_lines(member, value)
    return [f"class {name}({base}):", *("    " + line for line in body)]


def main(path: str) -> None:
    lines = [HEAD]
    for name, value in vars(gpuwave).items():
        if name[0] != "_" and callable(value):
            lines += (class_lines if isinstance(value, type) else function_lines)(name, value)
    pathlib.Path(path).write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main(sys.argv[1])
