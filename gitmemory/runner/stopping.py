"""How a run takes SIGINT, SIGTERM and SIGHUP: it holds them until its work is safe, and then passes them on.

Python handles signals only in the main thread. A run in another thread shelters its children, and holds nothing.
"""

from __future__ import annotations

import inspect
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from types import FrameType

from gitmemory.core.git.children import STOP_SIGNALS, sheltering

_ECHO_SECONDS = 0.5  # timeout(1) signals the process and then its group, and that is one request


@dataclass(eq=False)
class Hold:
    """One run's hold on the signals."""

    is_lifted: bool = False  # while the caller's own code is the agent
    pid: int = field(default_factory=os.getpid)  # a forked child inherits the hold, but has no run to save


@dataclass(frozen=True)
class _Interruption:
    """An exception that a signal raised in the caller's code."""

    error: BaseException
    number: int
    moment: float


@dataclass
class _State:
    """Handlers belong to the process, so all the runs of its main thread share this."""

    holds: list[Hold] = field(default_factory=list)
    waiting: list[int] = field(default_factory=list)  # the signals that have yet to be passed on
    interruption: _Interruption | None = None


_state = _State()


@contextmanager
def holding_signals(passes_on: bool = True) -> Iterator[Hold]:
    """Only note the stop signals. Afterwards, if `passes_on`, give each to the handler that it was meant for."""
    hold = Hold()
    with sheltering():
        if not _is_main_thread():
            yield hold
            return
        _state.holds.append(hold)
        try:
            _install_handlers()
            yield hold
        finally:
            _state.holds.remove(hold)
            if not _open_holds():
                _restore_handlers()
                _state.interruption = None
            if passes_on:
                _pass_on()
            else:
                _state.waiting.clear()


@contextmanager
def lifted(hold: Hold) -> Iterator[None]:
    """Let signals reach the caller's code. One that would end the process raises SystemExit, and ends it later."""
    try:
        hold.is_lifted = True
        _pass_on()
        yield
    finally:
        hold.is_lifted = False
        if hold in _state.holds and _is_main_thread():
            _install_handlers()  # the caller may have set its own meanwhile


def stop_status() -> int:
    """Return the exit status for the first signal that is being held, as a shell gives it, or 0 if there is none."""
    if _state.waiting and _is_main_thread():
        return 128 + _state.waiting[0]
    return 0


def is_stopping() -> bool:
    return bool(stop_status())


def signal_behind(error: BaseException) -> int | None:
    """Return the signal whose handler raised this exception, if one did."""
    last = _state.interruption
    return last.number if last and last.error is error else None


@dataclass(frozen=True)
class _Handler:
    """Stands in for the `usual` handler, which is a function or the system's default."""

    usual: Callable[[int, FrameType | None], object] | int

    def __call__(self, number: int, frame: FrameType | None) -> None:
        holds = _open_holds()
        if not holds:
            self._act_as_usual(number, frame)
        elif all(hold.is_lifted for hold in holds):
            self._interrupt(number, frame)
        else:
            _state.waiting.append(number)

    def _act_as_usual(self, number: int, frame: FrameType | None) -> None:
        if callable(self.usual):
            self.usual(number, frame)
        elif signal.getsignal(number) is self:  # else a handler of the caller's has called the one that it replaced
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)

    def _interrupt(self, number: int, frame: FrameType | None) -> None:
        is_fatal = not callable(self.usual) and signal.getsignal(number) is self
        if is_fatal:
            _state.waiting.append(number)
        last = _state.interruption
        if last and last.number == number and time.monotonic() < last.moment + _ECHO_SECONDS:
            return
        try:
            if is_fatal:
                raise SystemExit(128 + number)
            self._act_as_usual(number, frame)
        except BaseException as error:
            _state.interruption = _Interruption(error, number, time.monotonic())
            raise


def _install_handlers() -> None:
    """An ignored signal stays ignored, as under nohup. A handler that was set in C is None, and cannot be put back."""
    for number in STOP_SIGNALS:
        usual = signal.getsignal(number)
        if usual is not None and usual != signal.SIG_IGN and not isinstance(usual, _Handler):
            signal.signal(number, _Handler(usual))


def _restore_handlers() -> None:
    if not _is_main_thread():  # a handler that is left in place acts as the usual one
        return
    for number in STOP_SIGNALS:
        handler = signal.getsignal(number)
        if isinstance(handler, _Handler):
            signal.signal(number, handler.usual)


def _pass_on() -> None:
    """Deliver each waiting signal once, in order, even if a handler raises. An outer run's hold takes it back."""
    if not _is_main_thread():
        return
    waiting, _state.waiting = _state.waiting, []
    with ExitStack() as deliveries:
        for number in reversed(dict.fromkeys(waiting)):
            deliveries.callback(_deliver, number)


def _deliver(number: int) -> None:
    handler = signal.getsignal(number)
    if callable(handler):  # called, not raised again: asyncio has heard of the signal already
        handler(number, inspect.currentframe())
    else:
        signal.raise_signal(number)


def _open_holds() -> list[Hold]:
    return [hold for hold in _state.holds if hold.pid == os.getpid()]


def _is_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()
