"""Delay SIGINT, SIGTERM and SIGHUP until a run's work is safe, and then deliver them.

While signals are held, a handler only records them. The run polls `is_stopping` and finishes early. When the hold
ends, each recorded signal goes to the handler that would have received it.

Python handles signals only in the main thread. A run in another thread therefore holds nothing, and only shields its
child processes from the signals.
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

from gitmemory.core.git.children import STOP_SIGNALS, shield_children

# timeout(1) signals a process and then its whole group. A repeat within this time counts as the same request.
_REPEAT_WINDOW_SECONDS = 0.5


@dataclass(eq=False)
class SignalHold:
    """One run's request to delay the stop signals."""

    is_suspended: bool = False  # True while the caller's own code runs as the agent
    pid: int = field(default_factory=os.getpid)  # a forked child inherits the hold, but has no run to save


@dataclass(frozen=True)
class _Interruption:
    """An exception that a signal raised in the caller's code."""

    error: BaseException
    signal_number: int
    raised_at: float


@dataclass
class _State:
    """The state that all runs in the main thread share, since signal handlers belong to the whole process."""

    holds: list[SignalHold] = field(default_factory=list)
    pending_signals: list[int] = field(default_factory=list)  # received, but not yet delivered
    last_interruption: _Interruption | None = None


_state = _State()


@contextmanager
def hold_signals(deliver_on_exit: bool = True) -> Iterator[SignalHold]:
    """Record the stop signals instead of acting on them.

    On exit, deliver them to their original handlers, or discard them if `deliver_on_exit` is false.
    """
    hold = SignalHold()
    with shield_children():
        if not _is_main_thread():
            yield hold
            return
        _state.holds.append(hold)
        try:
            _install_handlers()
            yield hold
        finally:
            _state.holds.remove(hold)
            if not _active_holds():
                _restore_handlers()
                _state.last_interruption = None
            if deliver_on_exit:
                _deliver_pending_signals()
            else:
                _state.pending_signals.clear()


@contextmanager
def allow_signals(hold: SignalHold) -> Iterator[None]:
    """Suspend a hold, so that signals reach the caller's code.

    A signal that would kill the process raises SystemExit instead, and is delivered again when the hold ends.
    """
    try:
        hold.is_suspended = True
        _deliver_pending_signals()
        yield
    finally:
        hold.is_suspended = False
        if hold in _state.holds and _is_main_thread():
            _install_handlers()  # the caller may have installed handlers of its own in the meantime


def exit_status_for_signal(signal_number: int) -> int:
    """Return the exit status that a shell reports for a process that this signal killed."""
    return 128 + signal_number


def stop_status() -> int:
    """Return the exit status for the first signal that is being held, or 0 if there is none."""
    if _state.pending_signals and _is_main_thread():
        return exit_status_for_signal(_state.pending_signals[0])
    return 0


def is_stopping() -> bool:
    return bool(stop_status())


def signal_that_raised(error: BaseException) -> int | None:
    """Return the signal whose handler raised this exception, or None if it did not come from a signal."""
    interruption = _state.last_interruption
    if interruption and interruption.error is error:
        return interruption.signal_number
    return None


@dataclass(frozen=True)
class _Handler:
    """The signal handler that is installed during a hold. `original` is the function or SIG_DFL that it replaced."""

    original: Callable[[int, FrameType | None], object] | int

    def __call__(self, signal_number: int, frame: FrameType | None) -> None:
        holds = _active_holds()
        if not holds:
            self._call_original(signal_number, frame)
        elif all(hold.is_suspended for hold in holds):
            self._interrupt_caller(signal_number, frame)
        else:
            _state.pending_signals.append(signal_number)

    def _is_installed(self, signal_number: int) -> bool:
        """Return False if the caller has installed its own handler, which is only chaining to this one."""
        return signal.getsignal(signal_number) is self

    def _call_original(self, signal_number: int, frame: FrameType | None) -> None:
        if callable(self.original):
            self.original(signal_number, frame)
        elif self._is_installed(signal_number):
            signal.signal(signal_number, signal.SIG_DFL)
            signal.raise_signal(signal_number)

    def _interrupt_caller(self, signal_number: int, frame: FrameType | None) -> None:
        """Let the signal act on the caller's code, and remember any exception that it raises."""
        would_kill_process = not callable(self.original) and self._is_installed(signal_number)
        if would_kill_process:
            _state.pending_signals.append(signal_number)  # to kill the process once the work is saved
        if _is_repeat(signal_number):
            return
        try:
            if would_kill_process:
                raise SystemExit(exit_status_for_signal(signal_number))
            self._call_original(signal_number, frame)
        except BaseException as error:
            _state.last_interruption = _Interruption(error, signal_number, time.monotonic())
            raise


def _is_repeat(signal_number: int) -> bool:
    """Return whether the same signal has interrupted the caller just a moment ago."""
    last = _state.last_interruption
    if not last or last.signal_number != signal_number:
        return False
    return time.monotonic() < last.raised_at + _REPEAT_WINDOW_SECONDS


def _install_handlers() -> None:
    for signal_number in STOP_SIGNALS:
        current = signal.getsignal(signal_number)
        if current is None:  # the handler was installed from C, so Python could not restore it
            continue
        if current == signal.SIG_IGN:  # an ignored signal stays ignored, as under nohup
            continue
        if not isinstance(current, _Handler):
            signal.signal(signal_number, _Handler(current))


def _restore_handlers() -> None:
    if not _is_main_thread():  # this is harmless: without a hold, a _Handler acts like the original
        return
    for signal_number in STOP_SIGNALS:
        handler = signal.getsignal(signal_number)
        if isinstance(handler, _Handler):
            signal.signal(signal_number, handler.original)


def _deliver_pending_signals() -> None:
    """Deliver each pending signal once, in order of arrival. If an outer hold is active, it records them again."""
    if not _is_main_thread():
        return
    # Swap the list first, so that a signal which arrives during the delivery is not lost.
    pending, _state.pending_signals = _state.pending_signals, []
    # An ExitStack calls all of its callbacks, in reverse order, even if one of them raises.
    with ExitStack() as deliveries:
        for signal_number in reversed(dict.fromkeys(pending)):
            deliveries.callback(_deliver_signal, signal_number)


def _deliver_signal(signal_number: int) -> None:
    handler = signal.getsignal(signal_number)
    if callable(handler):
        # Call the handler directly. asyncio has already seen the signal, and would see it twice if it were raised.
        handler(signal_number, inspect.currentframe())
    else:
        signal.raise_signal(signal_number)


def _active_holds() -> list[SignalHold]:
    """Return the holds of this process, without any that it inherited through a fork."""
    return [hold for hold in _state.holds if hold.pid == os.getpid()]


def _is_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()
