"""Runs cutbench and its peers on the same inputs: `compare.py BINARY DATA_FOLDER [WORD..]`.

cutbench is timed as a whole process, reading included, with no cache; a peer only for its call.
The exit status is 1 if any answers disagree.
"""

import json
import math
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from jobs import JOBS, Job

HERE = Path(__file__).parent


@dataclass
class Run:
    seconds: float
    megabytes: float
    output: str


def run(command: list[str]) -> Run:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Run(time.perf_counter() - start, usage.ru_maxrss / 1000, output)


def ours(binary: str, command: str, file: Path) -> Run:
    """The best of five runs."""
    verb, *options = command.split()
    line = [binary, verb, str(file), *options, "--format", "json", "--no-cache", "--quiet"]
    return min((run(line) for _ in range(5)), key=lambda timed: timed.seconds)


def theirs(binary: str, peer: str, job: Job, file: Path) -> Run | None:
    if peer == "our-fcm":
        return ours(binary, job.command.replace("kfcm", "fcm"), file)
    program = (
        ["Rscript", str(HERE / "peers.R")]
        if peer.startswith("r-")
        else [sys.executable, "-W", "ignore", str(HERE / "peers.py")]
    )
    try:
        timed = run([*program, peer, str(file), str(job.k)])
    except (OSError, subprocess.CalledProcessError):
        print(f"skipped {peer}: it did not run", file=sys.stderr)
        return None
    seconds, answer = timed.output.split()[-2:]
    return Run(float(seconds), timed.megabytes, answer)


def agree(job: Job, own: Run, peers: list[Run]) -> bool | None:
    if job.answer is None:
        return None
    mine, others = job.answer(json.loads(own.output)), [float(peer.output) for peer in peers]
    if job.worse_by is not None:
        return all(mine <= other + job.worse_by * abs(other) for other in others)
    return all(math.isclose(mine, other, rel_tol=1e-9) for other in others)


def compare(binary: str, folder: Path, job: Job) -> bool:
    """Prints the job's line of the table, and says whether nothing disagreed."""
    file = folder / f"{job.data}.csv"
    if not file.exists():
        aside = file.with_suffix(".part")
        run([sys.executable, str(HERE / "inputs.py"), job.data, str(aside)])
        aside.rename(file)
    own = ours(binary, job.command, file)
    ran = {name: timed for name in job.peers.split() if (timed := theirs(binary, name, job, file))}
    if not ran:
        return True
    name, peer = min(ran.items(), key=lambda named: named[1].seconds)
    ratio, agreed = peer.seconds / own.seconds, agree(job, own, list(ran.values()))
    cells = [
        job.name,
        f"{own.seconds:.3f} s, {own.megabytes:.0f} MB",
        name,
        f"{peer.seconds:.3f} s, {peer.megabytes:.0f} MB",
        f"{ratio:.1f}x",
        f"{job.floor:g}x" + ("" if ratio >= job.floor else ", missed"),
        {None: "", True: "yes", False: "NO"}[agreed],
    ]
    print("| " + " | ".join(cells) + " |", flush=True)
    return agreed is not False


def main(binary: str, folder: str, *words: str) -> int:
    Path(folder).mkdir(parents=True, exist_ok=True)
    print("| Job | cutbench | Fastest peer | Its call | Ratio | Floor | Answers agree |")
    print("|---|---|---|---|---|---|---|")
    chosen = [job for job in JOBS if not words or any(word in job.name for word in words)]
    agreed = [compare(binary, Path(folder), job) for job in chosen]
    return 0 if all(agreed) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
