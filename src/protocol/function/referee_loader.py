"""Imports a bot's file as its project would, but stops where it would wait for a person.

A file is run a statement at a time. One that asks for input, opens a window or loops for ever is
given up, and of the rest only the definitions are run.
"""

from __future__ import annotations

import _thread
import ast
import builtins
import contextlib
import importlib
import importlib.machinery
import importlib.util
import math
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from types import FrameType, ModuleType
from typing import Any

WINDOW_PACKAGES = {
    "customtkinter",
    "kivy",
    "pygame",
    "pygame_menu",
    "PyQt5",
    "PyQt6",
    "PySide6",
    "tkinter",
    "turtle",
}
# With these, a window waits for a person.
WAITING_CALLS = {
    "mainloop",
    "done",
    "exitonclick",
    "exec",
    "exec_",
    "get",
    "wait",
    "poll",
}
DEFINITIONS = (
    ast.FunctionDef,
    ast.AsyncFunctionDef,
    ast.ClassDef,
    ast.Import,
    ast.ImportFrom,
    ast.Assign,
    ast.AnnAssign,
)
ENDLESS_AFTER_SECONDS = 2.0


class Stop(BaseException):
    """The bot's code has reached a point from which it would not come back."""


class Inert:
    """Stands in for any part of a window, and does nothing."""

    def __init__(self, *args: Any, **named: Any) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return stop if name in WAITING_CALLS else Inert()

    def __call__(self, *args: Any, **named: Any) -> Inert:
        return self

    def __getitem__(self, key: Any) -> Inert:
        return self

    def __setitem__(self, key: Any, value: Any) -> None:
        pass

    def __iter__(self) -> Iterator[Any]:
        return iter(())

    def __mro_entries__(self, bases: Any) -> tuple[type]:
        return (Inert,)


class WindowModule(ModuleType):
    def __getattr__(self, name: str) -> Any:
        return getattr(Inert(), name)


class WindowFinder:
    """Gives every package for windows as an inert module, whether or not it is installed."""

    has_been_used = False

    def find_spec(self, name: str, *rest: Any) -> importlib.machinery.ModuleSpec | None:
        if name.split(".")[0] not in WINDOW_PACKAGES:
            return None
        WindowFinder.has_been_used = True
        return importlib.machinery.ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> ModuleType:
        return WindowModule(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass


class PassStop(ast.NodeTransformer):
    """Lets a `Stop` through a bare `except`, with which many games ask again."""

    def visit_Try(self, node: ast.Try) -> ast.AST:
        self.generic_visit(node)
        name = ast.Name("__referee_stop__", ast.Load())
        handler = ast.ExceptHandler(name, None, [ast.Raise(None, None)])
        node.handlers.insert(0, ast.copy_location(handler, node))
        return ast.fix_missing_locations(node)


class StoppingLoader(importlib.machinery.SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        tree = PassStop().visit(ast.parse(self.get_data(self.path), self.path))
        futures = [it for it in tree.body if getattr(it, "module", "") == "__future__"]
        has_stopped = False
        for statement in tree.body:
            if has_stopped and not isinstance(statement, DEFINITIONS):
                continue
            code = compile(
                ast.Module([*futures, statement], []),
                self.path,
                "exec",
                dont_inherit=True,
            )
            try:
                with ALARM.after(
                    ENDLESS_AFTER_SECONDS if is_open_loop(statement) else None
                ):
                    exec(code, vars(module))  # noqa: S102
            except Stop:
                has_stopped = True
            except (Exception, SystemExit):
                # What follows a stop may need the answer, and what uses a window a real one.
                if not (has_stopped or WindowFinder.has_been_used):
                    raise


def is_open_loop(statement: ast.stmt) -> bool:
    """`while True:`, `while running:` or `while not over:`, and not one that counts."""
    return isinstance(statement, ast.While) and not isinstance(
        statement.test, ast.Compare
    )


def stop(*args: Any, **named: Any) -> Any:
    raise Stop


class Alarm:
    """Raises `Stop` in the bot's code once its time is up. It needs no timer of the system's."""

    def __init__(self) -> None:
        self.deadline: float | None = None
        self.is_set = threading.Event()
        self.thread: threading.Thread | None = None

    @contextlib.contextmanager
    def after(self, seconds: float | None) -> Iterator[None]:
        if seconds is not None:
            self.start()
            self.deadline = time.monotonic() + seconds
            self.is_set.set()
        try:
            yield
        finally:
            self.deadline = None
            self.is_set.clear()

    def start(self) -> None:
        if self.thread is None:
            signal.signal(signal.SIGINT, self.ring)
            self.thread = threading.Thread(target=self.watch, daemon=True)
            self.thread.start()

    def watch(self) -> None:
        pause = threading.Event()
        while self.is_set.wait():
            pause.wait(0.05)
            if time.monotonic() > (self.deadline or math.inf):
                _thread.interrupt_main()

    def ring(self, number: int, frame: FrameType | None) -> None:
        if time.monotonic() > (self.deadline or math.inf):
            self.deadline = None
            raise Stop


ALARM = Alarm()


def locate(path: str) -> tuple[str, str, str]:
    """The file, the folder that its imports start from, and its module's name."""
    for file in (path, path.replace(".", "/") + ".py"):
        if os.path.isfile(file):
            break
    else:
        sys.exit(f"there is no file {path}")
    root, name = os.path.split(os.path.splitext(os.path.abspath(file))[0])
    with open(file, "rb") as source:
        is_relative = b"\nfrom ." in b"\n" + source.read()
    while is_relative or os.path.isfile(os.path.join(root, "__init__.py")):
        root, package = os.path.split(root)
        name, is_relative = f"{package}.{name}", False
    return file, root, name


def load(path: str) -> ModuleType:
    file, root, name = locate(path)
    folder = os.path.dirname(os.path.abspath(file))
    sys.path[0:1] = [folder, root]
    sys.path.append(os.getcwd())
    sys.argv = [file]
    setattr(builtins, "__referee_stop__", Stop)  # noqa: B010
    builtins.input = stop
    sys.meta_path.insert(0, WindowFinder())

    def find_own(entry: str) -> importlib.machinery.FileFinder:
        is_own = entry == root or entry.startswith(
            (folder, os.path.join(root, name.split(".")[0]))
        )
        if not is_own or "site-packages" in entry or not os.path.isdir(entry):
            raise ImportError
        compiled = (
            importlib.machinery.ExtensionFileLoader,
            importlib.machinery.EXTENSION_SUFFIXES,
        )
        return importlib.machinery.FileFinder(
            entry, compiled, (StoppingLoader, [".py"])
        )

    sys.path_hooks.insert(0, find_own)
    sys.path_importer_cache.clear()
    package = name.rpartition(".")[0]
    if package:
        # A student's folder may have any name, and its parent may be closed to them.
        try:
            importlib.import_module(package)
        except ModuleNotFoundError:
            sys.modules[package] = ModuleType(package)
            sys.modules[package].__path__ = [folder]
    loader = StoppingLoader(name, file)
    module = importlib.util.module_from_spec(
        importlib.machinery.ModuleSpec(name, loader, origin=file)
    )
    module.__file__ = os.path.abspath(file)
    sys.modules.setdefault(name, module)
    loader.exec_module(module)
    return module
