"""Getting replies to many prompts from a plain, a batched or an async function."""

import asyncio
import inspect
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

from card_envs.engine.checks import shown


def replies(
    function: Callable[[Any], Any], prompts: Sequence[str], batched: bool, limit: int
) -> Iterator[object]:
    """Yield the replies in order, up to the first failure. At most `limit` prompts wait at once."""
    size = limit if batched else 1
    starts = range(0, len(prompts), size)
    calls = [list(prompts[at : at + size]) if batched else prompts[at] for at in starts]
    for at, answer in zip(starts, _answers(function, calls, limit // size), strict=True):
        yield from _one_each(answer, min(size, len(prompts) - at)) if batched else [answer]


def _answers(function: Callable[[Any], Any], calls: list[Any], limit: int) -> Iterator[object]:
    """Yield each call's answer. The first shows whether the function is async, lambda or not."""
    for index, call in enumerate(calls):
        answer = function(call)
        if inspect.isawaitable(answer):
            work = _awaited(answer, function, calls[index + 1 :], limit)
            future = asyncio.run_coroutine_threadsafe(work, _loop(os.getpid()))
            try:
                outcomes = future.result()
            finally:
                future.cancel()  # on Ctrl-C
            for outcome in outcomes:
                if isinstance(outcome, Exception):
                    raise outcome
                yield outcome
            return
        yield answer


async def _awaited(
    first: Any, function: Callable[[Any], Any], rest: list[Any], limit: int
) -> list[object]:
    """Each call's answer or error. After an error, no more calls are started."""
    slots, failed = asyncio.Semaphore(limit), asyncio.Event()

    async def answer(start: Callable[..., Any], *arguments: Any) -> object:
        async with slots:
            try:
                return None if failed.is_set() else await start(*arguments)
            except Exception as error:
                failed.set()
                return error

    return await asyncio.gather(answer(lambda: first), *(answer(function, call) for call in rest))


@cache
def _loop(process: int) -> asyncio.AbstractEventLoop:
    """The process's own event loop, which lasts, since clients keep their connections on it."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


def _one_each(answer: object, count: int) -> Sequence[object]:
    if not isinstance(answer, list | tuple) or len(answer) != count:
        raise ValueError(f"a batch of {count} prompts needs as many replies, not {shown(answer)}.")
    return answer
