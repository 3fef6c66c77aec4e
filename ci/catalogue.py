#!/usr/bin/python3
"""Keeps the catalogue of known defects and its page up to date.

    ci/catalogue.py observe [GLOB...]   replays these defects on each release, and rewrites catalogue/releases.toml
    ci/catalogue.py page                prints docs/findings.md
"""

import fnmatch
import functools
import json
import os
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
RELEASES = ROOT / "catalogue/releases.toml"
NUMPORT = ROOT / "build/native/bin/numport"
# A race may need several runs to show, and a hang must not take long.
TRIES_OF_A_RACE = 3
TIMEOUT_SECONDS = "1"

Defect = dict[str, Any]
# By defect and library, the versions that are "seen" and "clean".
Releases = dict[str, dict[str, dict[str, list[str]]]]


@dataclass(frozen=True)
class Build:
    library: str
    version: str
    package: str  # conda-forge's; empty for Debian's
    file: str = ""  # in the library folder; "{}" stands for the kind of threading
    architecture: str = "x86_64"  # of conda-forge's; Debian has them all


def conda(library: str, package: str, versions: str, file: str = "") -> list[Build]:
    return [Build(library, version, f"{package}={version}", file) for version in versions.split()]


BUILDS = [
    Build("OpenBLAS", "0.3.21", "", "openblas-{}/libopenblas.so.0"),
    Build("BLIS", "0.9.0", "", "blis-{}/libblis.so.4"),
    Build("reference", "3.11", "", "blas/libblas.so.3"),
    Build("Open MPI", "4.1.4", "", "libmpi.so.40"),
    Build("MPICH", "4.0.2", "", "libmpich.so.12"),
    *conda("OpenBLAS", "libopenblas", "0.3.12 0.3.15 0.3.17 0.3.18 0.3.20", "libopenblas.so.0"),
    *conda("OpenBLAS", "libopenblas", " ".join(f"0.3.{patch}" for patch in range(23, 35)), "libopenblas.so.0"),
    *[Build("OpenBLAS", v, f"libopenblas={v}", "libopenblas.so.0", "aarch64") for v in ("0.3.30", "0.3.34")],
    *conda("BLIS", "blis", "0.7.0 2.0", "libblis.so"),
    *conda("MKL", "mkl", "2026.1", "libmkl_rt.so"),
    *conda("Open MPI", "openmpi", "4.1.6 5.0.11"),
    *conda("MPICH", "mpich", "3.4.3 4.2.3 5.0.2"),
    *conda("MVAPICH", "mvapich", "4.1"),
    *conda("Intel MPI", "impi_rt", "2021.17"),
]


def as_list(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value


def fits(word: str, globs: list[str]) -> bool:
    return any(fnmatch.fnmatch(word.lower(), glob.lower()) for glob in globs)


def version_key(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]


def read_parts() -> dict[str, list[Defect]]:
    names = ("blas", "lapack", "mpi")
    return {name: tomllib.loads((ROOT / f"catalogue/{name}.toml").read_text())["defect"] for name in names}


def read_releases() -> Releases:
    releases: Releases = tomllib.loads(RELEASES.read_text()).get("releases", {})
    return releases


@functools.cache
def prefix_of(build: Build) -> str:
    command = ["ci/get-blas", build.architecture, build.package] if build.file else ["ci/get-mpi", build.package]
    return subprocess.check_output(command, cwd=ROOT, text=True).strip()


def flags_for(defect: Defect, build: Build) -> list[str] | None:
    """None if the defect cannot show in this build. conda-forge's builds are tried only with pthreads."""
    architecture = as_list(defect.get("architecture", "x86_64"))[0]
    threading = defect.get("threading", "pthread")
    root = "" if architecture == "x86_64" else f"{ROOT}/build/sysroots/{architecture}"
    if build.package:
        if architecture != build.architecture or threading != "pthread":
            return None
        if not build.file:
            return ["--mpi", prefix_of(build)]
        return ["--blas", f"{prefix_of(build)}/lib/{build.file}", *(["--sysroot", root] if root else [])]
    folder = f"{root}/usr/lib/{architecture.replace('ppc', 'powerpc')}-linux-gnu"
    flags = ["--mpi" if "MPI" in build.library else "--blas", f"{folder}/{build.file.format(threading)}"]
    replay = as_list(defect["replay"])[0]
    if "/LAPACKE_" in replay:
        return [*flags, "--lapack", f"{folder}/liblapacke.so.3"]
    is_reference_lapack = build.library == "reference" and replay.startswith("lapack/")
    return [*flags, "--lapack", f"{folder}/lapack/liblapack.so.3"] if is_reference_lapack else flags


def observe(defect: Defect, build: Build) -> str | None:
    """Whether the case is "seen" or "clean"; None if it cannot run, or fails in another way."""
    flags = flags_for(defect, build)
    if flags is None:
        return None
    kinds = {kind for row in [defect, *defect.get("shows", [])] for kind in as_list(row.get("kind", []))}
    flags += [*defect.get("flags", []), "--timeout", TIMEOUT_SECONDS, "--json", "/dev/stdout"]
    # Other rounding may move a rare defect to other data, so a pass says nothing of it.
    outcome = None if defect.get("rare") else "clean"
    for replay in as_list(defect["replay"]) * (TRIES_OF_A_RACE if defect.get("races") else 1):
        run = subprocess.run([NUMPORT, "replay", replay, *flags], capture_output=True, text=True, check=False)
        report = json.loads(run.stdout) if run.returncode in (0, 1) else {}
        # A build that lacks the kernel runs another.
        if not report or not fits(report["targets"][0]["kernel"], as_list(defect.get("kernel", "*"))):
            return None
        found = {finding["kind"] for result in report["results"] for finding in result["findings"]}
        if found & kinds:
            return "seen"
        outcome = None if found else outcome
    return outcome


def rebuild_releases(globs: list[str]) -> None:
    defects = [defect for part in read_parts().values() for defect in part]
    releases = read_releases()
    for defect in defects:
        if not fits(defect["id"], globs or ["*"]):
            continue
        builds = [build for build in BUILDS if build.library in defect["libraries"]]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            outcomes = list(pool.map(functools.partial(observe, defect), builds))
        print(f"{defect['id']}: seen in {outcomes.count('seen')}, clean in {outcomes.count('clean')}", flush=True)
        # What this machine cannot try, such as a kernel for another CPU, stays as it was.
        for build, outcome in zip(builds, outcomes):
            lists = releases.setdefault(defect["id"], {}).setdefault(build.library, {})
            # A few passes do not undo the sight of a race.
            if outcome is None or (defect.get("races") and build.version in lists.get("seen", [])):
                continue
            for name in ("seen", "clean"):
                others = [version for version in lists.get(name, []) if version != build.version]
                lists[name] = sorted(others + [build.version] * (name == outcome), key=version_key)
        write_releases(defects, releases)


def write_releases(defects: list[Defect], releases: Releases) -> None:
    lines = ["# The releases on which each defect's case has been replayed. ci/catalogue.py rewrites this file."]
    for defect in defects:
        seen_in = {library: lists for library, lists in releases.get(defect["id"], {}).items() if lists.get("seen")}
        lines += ["", f"[releases.{defect['id']}]"]
        for library, lists in sorted(seen_in.items()):
            fields = ", ".join(f"{name} = {json.dumps(lists[name])}" for name in ("seen", "clean") if lists.get(name))
            lines.append(f"{json.dumps(library)} = {{{fields}}}")
    RELEASES.write_text("\n".join(lines) + "\n")


def ranges_text(library: str, lists: dict[str, list[str]]) -> str:
    stretches: list[str] = []
    seen: list[str] = []
    for version in [*sorted(lists["seen"] + lists.get("clean", []), key=version_key), ""]:
        if version in lists["seen"]:
            seen.append(version)
        elif seen:
            stretch = seen[0] + (f" to {seen[-1]}" if len(seen) > 1 else "")
            stretches.append(stretch + (f", fixed in {version}" if version else ""))
            seen = []
    return f"{library} {'; '.join(stretches)}"


def row_of(defect: Defect, releases: Releases) -> str:
    title = f"[{defect['title']}]({defect['url']})" if "url" in defect else defect["title"]
    build = ", ".join(word for key in ("architecture", "threading") for word in as_list(defect.get(key, [])))
    rule = f"The standard says: {defect['rule'][0].lower()}{defect['rule'][1:]}" if "rule" in defect else ""
    cells = [
        " ".join(filter(None, [title + (f" ({build})." if build else "."), defect.get("note"), rule])),
        defect["severity"],
        "<br>".join(ranges_text(library, lists) for library, lists in releases[defect["id"]].items()),
        defect["workaround"],
        "<br>".join(f"`{' '.join([replay, *defect.get('flags', [])])}`" for replay in as_list(defect["replay"])),
    ]
    return "| " + " | ".join(cells) + " |\n"


def page() -> str:
    releases = read_releases()
    text = (ROOT / "catalogue/page.md").read_text()
    for name, defects in read_parts().items():
        text += f"\n## {name.upper()}\n\n| Defect | Severity | Seen in | To avoid it | Replay id |\n{'|---' * 5}|\n"
        text += "".join(row_of(defect, releases) for defect in defects)
    return text


if __name__ == "__main__":
    if sys.argv[1:2] == ["observe"]:
        rebuild_releases(sys.argv[2:])
    elif sys.argv[1:] == ["page"]:
        print(page(), end="")
    else:
        sys.exit(__doc__)
