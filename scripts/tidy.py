# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs clang-tidy on every C++ and CUDA file of a build, on all cores."""

import concurrent.futures
import json
import os
import pathlib
import shlex
import subprocess
import sys

CUDA_AS_CXX = pathlib.Path(__file__).resolve().with_name("cuda_as_cxx.h")


def flags_of(entry: dict[str, str]) -> list[str]:
    """The include paths and macros of a compile command, which nvcc and clang share."""
    words = shlex.split(entry["command"].replace("-isystem ", "-isystem="))
    flags = [
        word.replace("-isystem=", "-isystem") for word in words if word[:2] in ("-D", "-I", "-i")
    ]
    # One instruction set shows all of the code.
    flags += ["-std=c++17", "-DHWY_COMPILE_ONLY_STATIC", "-march=haswell", "-maes", "-w"]
    if entry["file"].endswith(".cu"):
        flags += ["-xc++", "-include", str(CUDA_AS_CXX)]
    return flags


def passes(entry: dict[str, str]) -> bool:
    # Device code has no std::array.
    checks = ["--checks=-modernize-avoid-c-arrays"] if entry["file"].endswith(".cu") else []
    command = ["clang-tidy-14", "--quiet", *checks, entry["file"], "--", *flags_of(entry)]
    done = subprocess.run(command, cwd=entry["directory"], capture_output=True, text=True)
    if done.returncode != 0:
        print(done.stdout or done.stderr, flush=True)
    return done.returncode == 0


def main(build: str, *only: str) -> int:
    entries = json.loads(pathlib.Path(build, "compile_commands.json").read_text())
    chosen = [entry for entry in entries if not only or entry["file"].endswith(only)]
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        return 0 if all(list(pool.map(passes, chosen))) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
