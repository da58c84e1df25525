"""Runs functions on a Ray cluster, as `processes.process_pool` does on this machine."""

import logging
import socket
from collections.abc import Callable
from concurrent.futures import Executor, Future
from typing import Any

import torch

from trainer.errors import InputError, reading

PATIENCE_SECONDS = 10


class Cluster(Executor):
    """Each function gets one core of any node, and a GPU if `device` is one."""

    def __init__(self, address: str, device: torch.device) -> None:
        try:
            import ray
        except ModuleNotFoundError as error:
            raise InputError("--ray needs `facetalk[ray]`") from error
        host, _, port = address.rpartition(":")
        if not (host and port.isdecimal() and int(port) < 1 << 16):
            raise InputError(f"--ray {address}: write the head's address as HOST:PORT")
        with reading(f"--ray {address}"):  # Ray itself would go on trying for many minutes
            socket.create_connection((host.strip("[]"), int(port)), PATIENCE_SECONDS).close()
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
        self._call = ray.remote(num_cpus=1, num_gpus=int(device.type == "cuda"))(_call)
        self._disconnect = ray.shutdown

    def submit(self, function: Callable[..., Any], /, *arguments: Any) -> Future[Any]:  # type: ignore[override]
        result: Future[Any] = Future()

        def settle(remote: Future[Any]) -> None:
            if error := remote.exception():
                # Ray wraps an error in its traceback, and bad input is reported in one line.
                result.set_exception(error.cause if isinstance(error, InputError) else error)  # type: ignore[attr-defined]
            else:
                result.set_result(remote.result())

        self._call.remote(function, *arguments).future().add_done_callback(settle)
        return result

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Ray ends whatever a driver leaves unfinished."""
        self._disconnect()


def _call(function: Callable[..., Any], *arguments: Any) -> Any:
    torch.set_num_threads(1)  # as in a local pool, so that the results are the same
    return function(*arguments)
