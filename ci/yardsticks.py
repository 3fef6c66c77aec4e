#!/usr/bin/env python3
"""Sets the perf suite's figures beside independent measurements of the same things.

    ci/yardsticks.py NUMPORT OPENBLAS

It uses likwid-bench, NetPIPE and PyTorch where they are installed, and Open MPI. Each side is
measured three times, in turns, and the medians are compared.
"""

import ctypes
import importlib.util
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from array import array
from collections.abc import Callable

Figures = dict[str, float]
CORES = len(os.sched_getaffinity(0))
RANKS = min(8, CORES)
TURNS = 3
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n"]


def output_of(command: list[str], **variables: str) -> str:
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, check=False).stdout


def median_seconds(work: Callable[[], object], repeats: int) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    work()
    return statistics.median(once() for _ in range(repeats))


def gemm(library: str, precision: str, order: int) -> float:
    kind, scalar = ("d", ctypes.c_double) if precision == "d" else ("f", ctypes.c_float)
    column = array(kind, (random.random() for _ in range(order)))
    matrices = [column * order for _ in range(3)]
    a, b, c = (ctypes.c_void_p(matrix.buffer_info()[0]) for matrix in matrices)
    call = getattr(ctypes.CDLL(library), f"cblas_{precision}gemm")
    arguments = [102, 111, 111, order, order, order, scalar(1), a, order, b, order, scalar(1), c, order]
    return 2 * order**3 / median_seconds(lambda: call(*arguments), 5) / 1e9


def allreduce() -> float:
    mpi = ctypes.CDLL("libmpi.so.40", ctypes.RTLD_GLOBAL)
    world, integer, add = (ctypes.byref(ctypes.c_char.in_dll(mpi, f"ompi_mpi_{name}"))
                           for name in ("comm_world", "int", "op_sum"))
    count = 1 << 20
    own, sums = ((ctypes.c_int * count)(*range(count)) for _ in range(2))
    mpi.MPI_Init(None, None)
    arguments = [own, sums, count, integer, add, world]
    seconds = median_seconds(lambda: [mpi.MPI_Allreduce(*arguments) for _ in range(8)], 15) / 8
    mpi.MPI_Finalize()
    return 2 * (RANKS - 1) / RANKS * 4 * count / seconds / 1e9


def gpu() -> Figures:
    torch = importlib.import_module("torch")

    def rate(amount: float, work: Callable[[], object]) -> float:
        return amount / median_seconds(lambda: (work(), torch.cuda.synchronize()), 300) / 1e9

    def product(dtype: object, largest: int) -> float:
        # Integers, as numport has: the power that a GPU draws, and so its clock, depends on the data.
        a = torch.randint(-largest, largest, (4096, 4096), device="cuda").to(dtype)
        return rate(2 * 4096**3, lambda: a @ a)

    size = 256 << 20
    host = torch.ones(size, dtype=torch.uint8).pin_memory()
    first, second = host.cuda(), host.cuda()
    return {"gpu-dgemm": product(torch.float64, 1 << 20), "gpu-sgemm": product(torch.float32, 64),
            "gpu-to-device": rate(size, lambda: first.copy_(host)),
            "gpu-to-host": rate(size, lambda: host.copy_(first)),
            "gpu-copy": rate(2 * size, lambda: second.copy_(first))}


def likwid() -> Figures:
    with open("/proc/cpuinfo", encoding="utf-8") as file:
        vectors = "avx512" if "avx512f" in file.read() else "avx"
    figures = {}
    for name, test, size, threads in [("peak", f"peakflops_{vectors}_fma", "16kB", 1),
                                      ("peak-node", f"peakflops_{vectors}_fma", f"{16 * CORES}kB", CORES),
                                      ("triad-core", "stream_sse", "1GB", 1),
                                      ("triad-node", "stream_sse", "1GB", CORES)]:
        unit = "MFlops" if name.startswith("peak") else "MByte"
        output = output_of(["likwid-bench", "-t", test, "-w", f"N:{size}:{threads}"])
        found = re.search(unit + r"/s:\s*([\d.]+)", output)
        if found:
            figures[name] = float(found[1]) / 1000
    return figures


def netpipe() -> Figures:
    def seconds(size: int) -> float:
        with tempfile.NamedTemporaryFile("r") as file:
            output_of([*MPIRUN, "2", "NPopenmpi", "-l", str(size), "-u", str(size), "-p", "0", "-o", file.name])
            _, megabits, _ = file.read().split()
            return size * 8 / (float(megabits) * 2**20)

    return {"mpi-latency": seconds(8) * 1e6, "mpi-bandwidth": (4 << 20) / seconds(4 << 20) / 1e9}


def independent(library: str) -> Figures:
    def child(launcher: list[str], threads: int, *arguments: str) -> float:
        command = [*launcher, sys.executable, __file__, "--child", *arguments]
        return float(output_of(command, OPENBLAS_NUM_THREADS=str(threads)))

    figures = {"dgemm": child([], 1, library, "d", "1500"), "sgemm": child([], 1, library, "s", "1500"),
               "dgemm-node": child([], CORES, library, "d", "3000"), "allreduce-bus": child([*MPIRUN, str(RANKS)], 1)}
    figures |= likwid() if shutil.which("likwid-bench") else {}
    figures |= netpipe() if shutil.which("NPopenmpi") else {}
    return figures | (gpu() if importlib.util.find_spec("torch") else {})


def own(numport: str, library: str) -> Figures:
    report = json.loads(output_of([numport, "run", "--filter", "perf/*", "--json", "/dev/stdout",
                                   "--blas", library, "--mpi", shutil.which("mpirun") or "", "--suite", "perf"]))
    return {figure["name"]: figure["value"] for result in report["results"] for figure in result.get("figures", [])
            if report["targets"][result["target"]]["vendor"] != "MPICH"}


def main(arguments: list[str]) -> None:
    if arguments[:1] == ["--child"]:
        figure = gemm(arguments[1], arguments[2], int(arguments[3])) if arguments[1:] else allreduce()
        if os.environ.get("OMPI_COMM_WORLD_RANK", "0") == "0":
            print(figure)
        return
    if len(arguments) != 2:
        sys.exit(__doc__)
    for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(variable, None)
    turns = [(own(*arguments), independent(arguments[1])) for _ in range(TURNS)]
    print("| Figure | numport | Independent | Ratio |\n|---|---|---|---|")
    for name in turns[0][1]:
        ours, theirs = (statistics.median(turn[side][name] for turn in turns) for side in (0, 1))
        print(f"| `{name}` | {ours:.4g} | {theirs:.4g} | {ours / theirs:.2f} |")


if __name__ == "__main__":
    main(sys.argv[1:])
