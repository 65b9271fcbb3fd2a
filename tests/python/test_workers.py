"""Threads, other processes and Ctrl-C."""

import multiprocessing
import os
import signal
import sys
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest

import zestpy
from fields import same_bits, smooth

FIELD = smooth((64, 96, 128))


@pytest.fixture
def no_switching():
    """Another thread then gets the GIL only where it is released."""
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    yield
    sys.setswitchinterval(interval)


@pytest.mark.usefixtures("no_switching")
@pytest.mark.parametrize("decodes", [False, True])
def test_the_gil_is_released(decodes):
    call = (
        partial(zestpy.decompress, zestpy.compress(FIELD))
        if decodes
        else partial(zestpy.compress, FIELD)
    )
    gate, ran = threading.Event(), []
    thread = threading.Thread(target=lambda: ran.append(gate.wait()))
    thread.start()
    gate.set()
    for _ in range(100):
        if not ran:
            call()
    assert ran


def test_threads_work_side_by_side(tmp_path):
    zestpy.save(tmp_path / "shared", FIELD)
    file = zestpy.open(tmp_path / "shared")

    def work(number):
        return zestpy.compress(file[number:], precision=10 + number)

    with ThreadPoolExecutor(4) as pool:
        for number, data in enumerate(pool.map(work, range(12))):
            assert data == zestpy.compress(FIELD[number:], precision=10 + number)


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_workers_work_after_the_parent_has_used_its_threads(method):
    compress = partial(zestpy.compress, tolerance=0.01, threads=2)
    expected = compress(FIELD)
    with ProcessPoolExecutor(2, multiprocessing.get_context(method)) as pool:
        assert list(pool.map(compress, [FIELD] * 2, timeout=120)) == [expected] * 2
        with pytest.raises(zestpy.StreamError, match="cut short"):
            pool.submit(zestpy.decompress, expected[:100]).result(120)


def test_a_forked_worker_reads_an_open_file(tmp_path):
    zestpy.save(tmp_path / "field", FIELD)
    file = zestpy.open(tmp_path / "field", threads=2)
    assert same_bits(file[1:], FIELD[1:])
    worker = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(not same_bits(file[2:], FIELD[2:])), daemon=True
    )
    worker.start()
    worker.join(120)
    assert worker.exitcode == 0


@pytest.mark.parametrize("mode", [{}, {"tolerance": 0.1}, {"relative": 0.1}, {"ratio": 10}])
def test_ctrl_c_ends_a_long_save_and_leaves_nothing(tmp_path, mode):
    terabyte = np.broadcast_to(smooth((512, 4096)), (2, 65536, 512, 4096))
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        zestpy.save(tmp_path / "huge", terabyte, separate=0, index=False, **mode)
    signal.signal(signal.SIGINT, handler)
    assert not list(tmp_path.iterdir())
