"""Runs jobs on this machine's cores or on a Dask cluster, and keeps each result as it comes."""

import json
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from multiprocessing.connection import Connection, Pipe
from pathlib import Path

from smartsan.evaluation.sweeps.evaluations import Outcome
from smartsan.evaluation.sweeps.jobs import Job, code_digest, run_job
from smartsan.model.errors import InputError, missing_extra

Tell = Callable[[str], None]
_CONNECT_S = 10


def run_jobs(
    jobs: Sequence[Job],
    keep_in: Path | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    tell: Tell = lambda line: None,
) -> list[Outcome]:
    """The outcomes, in the order of `jobs`. Those already in `keep_in` are not run again."""
    by_key = {job.key: job for job in jobs}
    done = {key: kept for key in by_key if keep_in and (kept := _kept(keep_in / f"{key}.json"))}
    if done:
        tell(f"{len(done)} of {len(by_key)} runs were done before")
    todo = [job for key, job in by_key.items() if key not in done]
    finishing = _on_cluster(todo, scheduler, tell) if scheduler and todo else _here(todo, workers)
    for job, outcome in finishing:
        done[job.key] = outcome
        if keep_in:
            (keep_in / f"{job.key}.json").write_text(json.dumps(outcome), encoding="utf-8")
        seed = "" if job.seed is None else f", seed {job.seed}"
        tell(f"[{len(done)}/{len(by_key)}] {job.study}: {job.label}{seed}")
    return [done[job.key] for job in jobs]


def _kept(file: Path) -> Outcome | None:
    """None also for a file that an interruption cut short."""
    try:
        outcome: Outcome = json.loads(file.read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    return outcome


def _here(jobs: Sequence[Job], workers: int | None) -> Iterator[tuple[Job, Outcome]]:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    count = min(workers or cores or 1, len(jobs))
    if count <= 1:
        yield from ((job, run_job(job)) for job in jobs)
        return
    stop, hang_up = Pipe(duplex=False)
    with ProcessPoolExecutor(count, None, _end_with, (stop, hang_up)) as pool, stop:
        futures = {pool.submit(run_job, job): job for job in jobs}
        try:
            yield from ((futures[future], future.result()) for future in as_completed(futures))
        except BaseException:
            hang_up.close()
            raise


def _end_with(stop: Connection, hang_up: Connection) -> None:
    """A worker ends at once when its parent gives up or is killed, since both close the pipe."""

    def watch() -> None:
        stop.poll(None)
        os._exit(1)

    hang_up.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _on_cluster(jobs: Sequence[Job], scheduler: str, tell: Tell) -> Iterator[tuple[Job, Outcome]]:
    try:
        from distributed import Client
    except ImportError:
        raise missing_extra("--scheduler", "sweeps") from None
    try:
        client = Client(scheduler, timeout=_CONNECT_S, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {scheduler}: {error}") from None
    with client:
        if not client.nthreads():  # type: ignore[no-untyped-call]
            tell(f"waiting for a worker to join {scheduler}")
        pool = client.get_executor(pure=False)  # type: ignore[no-untyped-call]
        futures = {pool.submit(_run_same_code, job, code_digest()): job for job in jobs}
        yield from ((futures[future], future.result()) for future in as_completed(futures))


def _run_same_code(job: Job, code: str) -> Outcome:
    if code != code_digest():
        raise InputError("a Dask worker has another version of smartsan than this machine")
    return run_job(job)
