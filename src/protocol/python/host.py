"""Runs one function of a bot's file for the referee: a line of JSON in, a line out."""

from __future__ import annotations

import importlib.machinery
import importlib.util
import inspect
import json
import numbers
import os
import sys
import traceback
from collections.abc import Callable
from types import ModuleType
from typing import Any


class Fields(dict):  # type: ignore[type-arg]
    """Kaggle's agents read both `obs["board"]` and `obs.board`."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


def load(path: str) -> ModuleType:
    if not os.path.isfile(path):
        sys.exit(f"there is no file {path}")
    sys.path[0] = os.path.dirname(os.path.abspath(path))
    sys.argv = [path]
    name = os.path.splitext(os.path.basename(path))[0]
    loader = importlib.machinery.SourceFileLoader(name, path)
    spec = importlib.machinery.ModuleSpec(name, loader, origin=path)
    module = importlib.util.module_from_spec(spec)
    module.__file__ = os.path.abspath(path)
    sys.modules.setdefault(name, module)
    loader.exec_module(module)
    return module


def parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    return list(inspect.signature(function).parameters.values())


def is_kaggle_agent(function: Callable[..., Any]) -> bool:
    names = [parameter.name.lower() for parameter in parameters(function)]
    return any(name.startswith("obs") for name in names[:1]) or any(
        name.startswith(("conf", "cfg")) for name in names[1:2]
    )


def choose(module: ModuleType, name: str | None) -> Callable[..., Any]:
    own: dict[str, Callable[..., Any]] = {
        key: value
        for key, value in vars(module).items()
        if callable(value)
        and not inspect.isclass(value)
        and getattr(value, "__module__", None) == module.__name__
    }
    if name is None and own:
        last = list(own)[-1]
        if is_kaggle_agent(own[last]) or len(own) == 1:
            name = last
        elif "minimax" in own:
            name = "minimax"
    function = getattr(module, name or "", None)
    if not callable(function):
        problem = f"it has no function {name}" if name else "name its function"
        names = ", ".join(own) or "none"
        sys.exit(f"{problem}, as in python:FILE:FUNCTION; the candidates are {names}")
    return function  # type: ignore[no-any-return]


def nest(items: list[Any], length: int) -> list[Any]:
    return [items[start : start + length] for start in range(0, len(items), length)]


def call_agent(function: Callable[..., Any], question: dict[str, Any]) -> Any:
    _, rows, cols = question["size"]
    board = [".XO".index(cell) for cell in question["board"]]
    observation = Fields(
        board=board,
        mark=".XO".index(question["mark"]),
        step=len(board) - board.count(0),
        remainingOverageTime=60,
    )
    seconds = question["seconds"] or 2
    configuration = Fields(
        rows=rows,
        columns=cols,
        inarow=question["k"],
        actTimeout=seconds,
        timeout=seconds,
        episodeSteps=1000,
    )
    return function(*[observation, configuration][: len(parameters(function))])


def call_with_board(
    function: Callable[..., Any], empty: Any, question: dict[str, Any]
) -> Any:
    layers, rows, cols = question["size"]

    def point(cell: int) -> tuple[int, ...]:
        layer, row = divmod(cell // cols, rows)
        return (layer, row, cell % cols)[layers == 1 :]

    board = nest([empty if cell == "." else cell for cell in question["board"]], cols)
    mark, last = question["mark"], question["last"]
    known = {
        "mark": mark,
        "player": mark,
        "opponent": "O" if mark == "X" else "X",
        "legal": [point(cell) for cell in question["legal"]],
        "last": None if last is None else point(last),
        "rules": question["rules"],
        "k": question["k"],
    }
    named = {
        it.name: known[it.name] for it in parameters(function)[1:] if it.name in known
    }
    return function(board if layers == 1 else nest(board, rows), **named)


def flatten(value: Any) -> list[Any]:
    if isinstance(value, (list, tuple)):
        return [leaf for item in value for leaf in flatten(item)]
    return [value]


def describe(move: Any, empty: Any, cells: int) -> str:
    move = move.tolist() if hasattr(move, "tolist") else move
    items = list(move) if isinstance(move, str) else flatten(move)
    if len(items) == cells > 3:
        return "board " + "".join(
            "." if item in (empty, None, "") else str(item)[:1].strip() or "."
            for item in items
        )
    if items and all(
        isinstance(it, numbers.Integral) and not isinstance(it, bool) for it in items
    ):
        kind = "number" if len(items) == 1 else "point"
        return f"{kind} " + ",".join(str(int(item)) for item in items)
    return f"other {ascii(move)[:200]}"


def main() -> None:
    # The referee's pipes move aside, so that nothing the bot prints or reads can touch them.
    questions, answers = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    path, name = sys.argv[1], next(iter(sys.argv[2:]), None)
    module = load(path)
    function, empty = choose(module, name), getattr(module, "EMPTY", None)
    for line in questions:
        answer = "ready"
        if line.startswith("{"):
            question = json.loads(line)
            try:
                if is_kaggle_agent(function):
                    move = call_agent(function, question)
                else:
                    move = call_with_board(function, empty, question)
                answer = describe(move, empty, len(question["board"]))
            except (Exception, SystemExit) as error:  # noqa: BLE001
                frames = error.__traceback__
                while frames and frames.tb_frame.f_globals is globals():
                    frames = frames.tb_next
                traceback.print_exception(type(error), error, frames)
                answer = f"raised {type(error).__name__}"
        print(answer, file=answers, flush=True)


main()
