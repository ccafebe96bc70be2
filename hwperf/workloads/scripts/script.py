"""Reads a script, and runs it as `python SCRIPT` would."""

import ast
import gc
import linecache
import os
import re
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from unittest.mock import patch

from hwperf.basics.files import PathLike, read_text
from hwperf.basics.limits import MAX_SCRIPT_BYTES
from hwperf.basics.messages import _
from hwperf.basics.notes import add_note

_OUR_FOLDER = f"{Path(__file__).parents[2]}{os.sep}"
_TORCH_PLUMBING = "torch/_ops.py"  # an operator passes through it only because hwperf is watching


def read_script(path: PathLike) -> str:
    """Returns the script's text. In a document that ends with a script, the prose is left blank."""
    text = read_text(path, MAX_SCRIPT_BYTES)
    with suppress(SyntaxError, ValueError):
        ast.parse(text)
        return text
    if Path(path).suffix != ".py" and (
        first := re.search(r"^(import|from) \w", text, re.MULTILINE)
    ):
        skipped = text.count("\n", 0, first.start())
        add_note(
            _("The script was taken to start at line {line}, its first import.", line=skipped + 1)
        )
        return "\n" * skipped + text[first.start() :]
    return text


def run_script(path: PathLike, text: str, arguments: Sequence[str]) -> None:
    gc.collect()  # an earlier script's tensors may fill the memory
    file, folder = str(Path(path).absolute()), Path.cwd()
    # Triton reads a kernel's source through this cache, and so sees the same text.
    linecache.cache[file] = (len(text), None, f"{text}\n".splitlines(keepends=True), file)
    main, ours = ModuleType("__main__"), sys.modules["__main__"]
    main.__file__ = file
    try:
        sys.modules["__main__"] = main
        with patch.multiple(
            sys, argv=[str(path), *arguments], path=[str(Path(file).parent), *sys.path]
        ):
            exec(compile(text, file, "exec"), vars(main))
    finally:
        sys.modules["__main__"] = ours
        os.chdir(folder)


def stopped_at(error: BaseException, path: PathLike) -> str:
    """Says which of the script's lines an error came from."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == str(Path(path).absolute())]
    return _("The script stopped at line {line}.", line=lines[-1]) if lines else ""


def _is_ours(file: str) -> bool:
    return file.startswith(_OUR_FOLDER) or Path(file).match(_TORCH_PLUMBING)


def own_traceback(error: BaseException) -> str:
    """Returns the traceback that Python would print, without hwperf's frames."""
    whole = traceback.TracebackException.from_exception(error)
    part: traceback.TracebackException | None = whole
    while part:
        part.stack[:] = [frame for frame in part.stack if not _is_ours(frame.filename)]
        part = part.__cause__ or part.__context__
    return "".join(whole.format())
