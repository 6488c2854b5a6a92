"""Runs the functions of a bot's file for the referee: a line of JSON in, a line out.

It only lists what the file defines and makes the calls that it is told to. Which function to call,
and how, is the referee's to find.
"""

from __future__ import annotations

import ast
import builtins
import contextlib
import functools
import inspect
import json
import math
import os
import random
import reprlib
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

from referee_loader import ALARM, Inert, Stop, load

MAX_ITEMS = 1100
MAX_NAMES = 100
Json = dict[str, Any]
Function = Callable[..., Any]


class Fields(dict):  # type: ignore[type-arg]
    """Kaggle's agents read both `obs["board"]` and `obs.board`."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


def to_json(value: Any, depth: int = 0) -> Any:
    if value is None or type(value) is int:
        return value
    if type(value) is list and depth <= 3 and len(value) <= MAX_ITEMS:
        return [to_json(item, depth + 1) for item in value]
    if hasattr(type(value), "tolist"):
        value = value.tolist()
    if isinstance(value, float):
        return int(value) if math.isfinite(value) and value == int(value) else None
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, str):
        return value[:MAX_ITEMS]
    if not isinstance(value, (list, tuple, dict)):
        value = getattr(value, "__dict__", None)
    if value is None or depth > 3 or len(value) > MAX_ITEMS:
        return None
    if isinstance(value, dict):
        return {str(key): to_json(item, depth + 1) for key, item in value.items()}
    return [to_json(item, depth + 1) for item in value]


def from_json(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    if list(value) == ["numpy"]:
        return __import__("numpy").array(value["numpy"])
    return Fields({int(key) if key.isdigit() else key: it for key, it in value.items()})


def parameters(function: Function) -> list[inspect.Parameter]:
    try:
        found = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    return [it for it in found if it.kind not in (it.VAR_POSITIONAL, it.VAR_KEYWORD)]


def plain_values(variables: Json) -> Json:
    """The variables that may be a board or a mark."""
    kinds = (str, int, list, dict, type(None))
    values = {
        name: to_json(value)
        for name, value in variables.items()
        if not name.startswith("__")
        and (isinstance(value, kinds) or hasattr(type(value), "tolist"))
    }
    short = [it for it in values.items() if len(json.dumps(it[1])) < 400]
    return dict(short[:MAX_NAMES])


class Host:
    def __init__(self, module: ModuleType, chosen: str | None) -> None:
        self.module, self.chosen = module, chosen
        self.instances: dict[str, Any] = {}
        self.first_values: dict[int, Json] = {}
        self.signatures: dict[str, list[inspect.Parameter]] = {}
        with open(module.__file__ or "", "rb") as source:
            self.tree = ast.parse(source.read())
        self.nodes = list(ast.walk(self.tree))
        stored = [
            it for it in self.nodes if isinstance(getattr(it, "ctx", None), ast.Store)
        ]
        self.later_attributes = {
            it.attr: None for it in stored if isinstance(it, ast.Attribute)
        }

    def is_own(self, value: Any) -> bool:
        return getattr(value, "__module__", None) == self.module.__name__

    def names(self) -> Iterator[str]:
        for name, value in list(vars(self.module).items()):
            if inspect.isclass(value) and self.is_own(value):
                methods = [it for it in vars(value) if callable(getattr(value, it))]
                yield from (f"{name}.{it}" for it in methods if not it.startswith("_"))
            elif callable(value) and not inspect.isclass(value):
                is_partial = isinstance(value, functools.partial)
                if self.is_own(value.func if is_partial else value):
                    yield name

    def find(self, name: str, new: list[Any]) -> tuple[Function, Json]:
        """The function, and the variables that it sees: its module's, or its object's."""
        owner, _, method = name.rpartition(".")
        if not owner:
            return getattr(self.module, name), vars(self.module)
        key = f"{owner}{new}"
        if key not in self.instances:
            self.instances[key] = self.make(getattr(self.module, owner), new)
        return getattr(self.instances[key], method), getattr(
            self.instances[key], "__dict__", {}
        )

    def make(self, kind: Any, new: list[Any]) -> Any:
        if not inspect.isclass(kind):
            return kind
        instance = object.__new__(kind)
        if sum(it.default is it.empty for it in parameters(kind)) <= len(new):
            # Many a constructor ends by starting its game.
            with contextlib.suppress(Stop):
                kind.__init__(instance, *new)
        return instance

    def describe(self, name: str) -> Json:
        def listed(function: Function) -> list[Json]:
            return [
                {"name": it.name, "is_optional": it.default is not it.empty}
                for it in parameters(function)
            ]

        owner = name.rpartition(".")[0]
        kind = getattr(self.module, owner, None)
        new = listed(kind) if inspect.isclass(kind) else []
        with ALARM.after(2):
            function, variables = self.find(
                name, [Inert() for it in new if not it["is_optional"]]
            )
        own = {**self.later_attributes, **plain_values(variables)} if owner else None
        return {
            "name": name,
            "parameters": listed(function),
            "new": new,
            "attributes": own,
        }

    def contents(self) -> Json:
        variables, functions = vars(self.module), []
        for name in [self.chosen] if self.chosen else list(self.names())[:MAX_NAMES]:
            with contextlib.suppress(Exception, SystemExit, Stop):
                functions.append(self.describe(name))
        self.instances.clear()
        if self.chosen and not functions:
            names = ", ".join(self.names()) or "none"
            sys.exit(f"it has no function {self.chosen}; the candidates are {names}")
        # Kaggle's runner takes the last thing in a file that can be called.
        last = [name for name, it in variables.items() if callable(it)][-1:]
        nodes = self.nodes
        texts = {
            it.value
            for it in nodes
            if isinstance(it, ast.Constant) and isinstance(it.value, str)
        }
        inner = (ast.FunctionDef, ast.ClassDef)
        outer = [it for it in self.tree.body if not isinstance(it, inner)]
        names_used = [
            it for part in outer for it in ast.walk(part) if isinstance(it, ast.Name)
        ]
        stored = {it.id for it in names_used if isinstance(it.ctx, ast.Store)}
        declared = {
            name for it in nodes if isinstance(it, ast.Global) for name in it.names
        }
        unset = {
            name: None for name in sorted(declared | stored) if name not in variables
        }
        return {
            "functions": functions,
            "is_chosen": self.chosen is not None,
            "last": self.chosen or next(iter(last), None),
            "variables": plain_values(variables),
            "unset": [name for name in unset if not hasattr(builtins, name)][
                :MAX_NAMES
            ],
            "texts": sorted(it for it in texts if len(it) <= 2)[:MAX_NAMES],
            "has_numpy": "numpy" in sys.modules,
        }

    def first_scalars(self, variables: Json) -> Json:
        """A game's flags and counts as they began, since each call may be of another game."""
        scalars = {
            name: it for name, it in variables.items() if isinstance(it, (int, str))
        }
        return self.first_values.setdefault(id(variables), scalars)

    def call(self, request: Json) -> Json:
        state = {name: from_json(value) for name, value in request["state"].items()}
        # A board that is both an argument and a variable is one object, as in the bot's own game.
        shared = {
            json.dumps(request["state"][name]): value for name, value in state.items()
        }
        args = [
            shared.get(json.dumps(it), from_json(it)) if shared else from_json(it)
            for it in request["args"]
        ]
        trial = request.get("trial")
        outcome: Json = {}
        variables: Json = {}
        try:
            with conditions(trial) if trial else contextlib.nullcontext():
                function, variables = self.find(request["function"], request["new"])
                if state:
                    variables.update(self.first_scalars(variables), **state)
                if request["function"] not in self.signatures:
                    self.signatures[request["function"]] = parameters(function)
                taken = self.signatures[request["function"]]
                named = {
                    it.name: request["named"][it.name]
                    for it in taken[1:]
                    if it.name in request["named"]
                }
                if request["is_agent"]:
                    args = args[: len(taken)]
                returned = function(
                    *args, **{name: as_tuples(it) for name, it in named.items()}
                )
            outcome = {"returned": to_json(returned), "shown": reprlib.repr(returned)}
        except Stop:
            outcome = {"raised": "", "shown": "It asked for input, or did not return."}
        except (Exception, SystemExit) as error:  # noqa: BLE001
            outcome = {"raised": type(error).__name__}
            if "trial" not in request:
                print_traceback(error)
        boards = [variables.get(name) for name in state] + args
        outcome["boards"] = (
            [] if request["is_agent"] else [to_json(it) for it in boards]
        )
        return outcome


def as_tuples(value: Any) -> Any:
    """A point is a pair, and `legal` a list of them."""
    if not isinstance(value, list):
        return value
    return [tuple(it) for it in value] if isinstance(value[0], list) else tuple(value)


@contextlib.contextmanager
def conditions(trial: Json) -> Iterator[None]:
    """A trial call is silent, does not pause or run commands, and draws the same random numbers."""
    generators = [(random.getstate, random.setstate, random.seed)]
    if numpy := sys.modules.get("numpy.random"):
        generators.append((numpy.get_state, numpy.set_state, numpy.seed))
    with contextlib.ExitStack() as stack:
        for get_state, set_state, seed in generators:
            stack.callback(set_state, get_state())
            seed(trial["seed"])
        for module, name in (time, "sleep"), (os, "system"), (builtins, "print"):
            stack.callback(setattr, module, name, getattr(module, name))
            setattr(module, name, Inert())
        with ALARM.after(trial["seconds"]):
            yield


def print_traceback(error: BaseException) -> None:
    """Without our own frames, which mean nothing to the bot's author."""
    details = traceback.TracebackException.from_exception(error)
    own = [
        it
        for it in details.stack
        if not it.filename.startswith("<") and it.filename != ast.__file__
    ]
    details.stack = traceback.StackSummary.from_list(own)
    sys.stderr.write("".join(details.format()))


def main() -> None:
    # The referee's pipes move aside, so that nothing the bot prints or reads can touch them.
    requests, answers = (
        os.fdopen(os.dup(0), encoding="utf-8"),
        os.fdopen(os.dup(1), "w"),
    )
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    path, chosen = sys.argv[1], next(iter(sys.argv[2:]), None)
    try:
        host = Host(load(path), chosen)
    except Exception as error:  # noqa: BLE001
        print_traceback(error)
        sys.exit(1)
    contents = host.contents()
    for line in requests:
        answer = host.call(json.loads(line)) if line.startswith("{") else contents
        answers.write(json.dumps(answer) + "\n")
        answers.flush()


main()
