"""Puts requests to an implementation, and waits a bounded time for each reply."""

import ctypes
import json
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from itertools import count
from threading import Thread
from typing import Any, TypeVar

from physaudit.checks.user_function import describe
from physaudit.errors import InputError
from physaudit.oracle.protocol import MAX_LINE, VERSION, Fault, Message, brief, decode, field
from physaudit.oracle.worker import hushed, loaded, respond

T = TypeVar("T")

Implementation = Callable[..., Any] | str | os.PathLike[str] | Sequence[str | os.PathLike[str]]
"""A function, "path.py:function", or a command as a list of words."""

PATIENCE = 12
COSTS = {"hangs": 4, "crashes": 1, "rubbish": 1}
"""A run stops once its faults cost PATIENCE: after 3 hangs, or 12 restarts."""

START_FACTOR = 2
"""Starting may take this many timeouts."""

_STDERR_KEPT = 400
_GRACE = 1.0
"""Seconds for a program to end by itself."""


def _within(seconds: float, job: Callable[[], T]) -> T:
    """Run a job in a thread that is told to exit if it overruns."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(job())
        except BaseException as error:
            outcome.set_exception(error)

    thread = Thread(target=run, daemon=True)
    thread.start()
    thread.join(seconds)
    if outcome.done():
        return outcome.result()
    # Python has no other way to stop a busy thread. One that waits in C code is left waiting.
    target = ctypes.c_ulong(thread.ident or 0)
    ctypes.pythonapi.PyThreadState_SetAsyncExc(target, ctypes.py_object(SystemExit))
    raise Fault("hangs", f"no reply within {seconds:g} s; --timeout allows more")


class Adapter:
    """An implementation under test. `ask` raises a `Fault` if it gets no reply."""

    def __init__(self, name: str, timeout: float) -> None:
        self.name, self._timeout, self._patience = name, timeout, PATIENCE
        self.printed, self.starts = False, True

    @property
    def exhausted(self) -> bool:
        return self._patience <= 0 or not self.starts

    def forgive(self) -> None:
        """Allow one more hang, or a few restarts, for shrinking."""
        self._patience = COSTS["hangs"]

    def ask(self, request: Message) -> Message:
        try:
            reply = self._exchange(request)
        except Fault as fault:
            self._patience -= COSTS.get(fault.id, 0)
            self.close()
            raise
        self.printed |= reply.get("printed") is True
        return reply

    def _exchange(self, request: Message) -> Message:
        raise NotImplementedError

    def close(self) -> None:
        """End whatever was started. The next request starts it again."""


class Function(Adapter):
    """A function object. It runs in this process, so a crash in C code is beyond help."""

    def __init__(self, function: Callable[..., Any], timeout: float) -> None:
        super().__init__(describe(function), timeout)
        self._function = function

    def _exchange(self, request: Message) -> Message:
        with hushed() as sink:
            reply = _within(self._timeout, lambda: respond(self._function, request))
        return {**reply, "printed": sink.used}


class Program(Adapter):
    """A command that speaks JSON lines."""

    def __init__(self, name: str, command: Sequence[str], subject: str, timeout: float) -> None:
        super().__init__(name, timeout)
        self._command, self._subject, self._ids = command, subject, count(1)
        self._process: _Process | None = None

    def _exchange(self, request: Message) -> Message:
        process, id = self._process or self._start(), next(self._ids)
        reply = _within(self._timeout, lambda: process.exchange({"id": id, **request}))
        if reply.get("id") != id:
            raise Fault("rubbish", f'the reply lacks "id": {id}; it is {brief(reply)}')
        return reply

    def _start(self) -> "_Process":
        process = self._process = _Process(self._command)
        hello = {"protocol": VERSION, "fitness": self._subject}
        try:
            self._greeted(_within(START_FACTOR * self._timeout, lambda: process.exchange(hello)))
        except Fault as fault:
            self.starts = False
            raise Fault(fault.id, f"at the handshake, {fault.detail}") from None
        return process

    def _greeted(self, reply: Message) -> None:
        if field(reply, "protocol") != VERSION:
            raise Fault("rubbish", f"protocol {brief(reply['protocol'])} is not {VERSION}")

    def close(self) -> None:
        if self._process:
            self._process.end()
        self._process = None


class Script(Program):
    """A function in a file, run by our own worker in a process apart."""

    def __init__(self, location: str, subject: str, timeout: float) -> None:
        command = [sys.executable, "-P", "-m", "physaudit.oracle.worker", location]
        super().__init__(location, command, subject, timeout)

    def _greeted(self, reply: Message) -> None:
        if "error" in reply:
            raise InputError(reply["error"])


class _Process:
    def __init__(self, command: Sequence[str]) -> None:
        pipe = subprocess.PIPE
        # In a session of its own, the program's children can be ended with it.
        self._popen: Any = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
        )
        self._last_words = b""
        self._listener = Thread(target=self._listen, daemon=True)
        self._listener.start()

    def _listen(self) -> None:
        """An unread pipe would fill up and block the program."""
        with self._popen.stderr as stream:
            while chunk := stream.read1():
                self._last_words = (self._last_words + chunk)[-_STDERR_KEPT:]

    def exchange(self, request: Message) -> Message:
        with suppress(OSError):  # it has gone, and what it wrote will say how
            self._popen.stdin.write(json.dumps(request).encode() + b"\n")
            self._popen.stdin.flush()
        if line := self._popen.stdout.readline(MAX_LINE + 1):
            return decode(line)
        self._listener.join(_GRACE)
        with suppress(subprocess.TimeoutExpired):
            self._popen.wait(_GRACE)
        status = self._popen.returncode
        ending = "it closed its output" if status is None else f"it ended with status {status}"
        said = " ".join(self._last_words.decode(errors="replace").split())
        raise Fault("crashes", f"{ending}, after saying {brief(said)}" if said else ending)

    def end(self) -> None:
        # Closing a pipe waits for any thread that is blocked on it.
        Thread(target=self._close_pipes, daemon=True).start()
        with suppress(subprocess.TimeoutExpired):
            self._popen.wait(_GRACE)
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(self._popen.pid, signal.SIGKILL)
        self._popen.kill()
        self._popen.wait()

    def _close_pipes(self) -> None:
        for pipe in (self._popen.stdin, self._popen.stdout):
            with suppress(OSError):
                pipe.close()


def adapter(implementation: Implementation, subject: str, timeout: float) -> Adapter:
    """The adapter that suits a function, a location or a command."""
    if callable(implementation):
        return Function(loaded(implementation, subject), timeout)
    if isinstance(implementation, str | os.PathLike):
        return Script(os.fspath(implementation), subject, timeout)
    words = [str(word) for word in implementation] if isinstance(implementation, Sequence) else []
    if not words:
        raise InputError('give a function, "path.py:function", or a command as a list of words')
    if not shutil.which(words[0]):
        raise InputError(f"{words[0]!r} is not a program; for a function write path.py:function")
    return Program(" ".join(words), words, subject, timeout)
