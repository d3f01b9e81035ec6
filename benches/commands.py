"""Times the jobs that have no peer to run: `commands.py BINARY DATA_FOLDER`."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from compare import run

INPUTS = {
    "class.csv": "responses --people 30 --items 20",
    "cohort.csv": "responses --people 15795 --items 36",
    "million.csv": "responses --people 1000000 --items 60",
    "marks.csv": "blobs --rows 1000000 --overlap 0.5",
    "paper.csv": "admissions",
    "hard.csv": "admissions --model hard-a",
    "large.csv": "admissions --schools 11000",
}
RANK = "--size students --top u116"
JOBS = {
    "items, a class of 30": "items class.csv",
    "cuts, a class of 30": "cuts class.csv --levels 3",
    "the same under the supervisor": "cuts class.csv --levels 3 --timeout 60",
    "the same with the report": "cuts class.csv --levels 3 --out out",
    "cuts, 15,795 x 36, 1,000 resamples": "cuts cohort.csv --levels 4 --bootstrap",
    "cuts, 1,000,000 x 60": "cuts million.csv --levels 3",
    "the same with the report and each person's level": "cuts million.csv --levels 3 --out out",
    "profile, 1,000,000 marks, k = 2 to 10": "profile marks.csv --round 0.2",
    "the same with the report and each student's tasks": "profile marks.csv --round 0.2 --out out",
    "simulating 286,000 students": "simulate admissions",
    "unfolding, 1,100 x 160": f"rank paper.csv {RANK}",
    "unfolding, 11,000 x 160": f"rank large.csv {RANK}",
    "peak-shift, 20 runs, 1,100 x 160": f"rank paper.csv {RANK} --method peak-shift",
    "peak-shift, 20 runs, 11,000 x 160": f"rank large.csv {RANK} --method peak-shift",
    "peak-shift, 20 runs, hard-a": "rank hard.csv --size students --top u015 --method peak-shift",
}
MANY = """
datasets = [{ simulate = { kind = "blobs", rows = 60 }, draws = 1000 }]
algorithms = [{ method = ["kmeans", "ward"], k = "2..6" }]
indices = [{ method = ["silhouette", "dunn", "sse"] }]
"""
TOUR = Path(__file__).resolve().parent.parent / "experiments" / "tour.toml"
CACHED = {
    "cuts, a class of 30": ["cuts", "class.csv", "--levels", "3"],
    "the tour": ["run", str(TOUR)],
    "1,000 datasets of 60 rows": ["run", "many.toml"],
    "cuts, 1,000,000 x 60": ["cuts", "million.csv", "--levels", "3"],
}


def cache_costs(binary: str) -> None:
    """Medians of runs taken in turn."""
    Path("many.toml").write_text(MANY)
    print("\n| Job | No cache | Filling it | Adds | From it |\n|---|---|---|---|---|")
    for name, command in CACHED.items():
        rounds: list[list[float]] = []
        while len(rounds) < 21 or sum(map(sum, rounds)) < 10:
            with tempfile.TemporaryDirectory(dir=".") as folder:
                os.environ["CUTBENCH_CACHE_DIR"] = folder
                # A cache in use has its folders already.
                run([binary, "cuts", "cohort.csv", "--levels", "2", "-q"])
                ways: list[list[str]] = [["--no-cache"], [], []]
                rounds.append([run([binary, *command, *way, "-q"]).seconds for way in ways])
        none, cold, warm = (1000 * median(times) for times in zip(*rounds, strict=True))
        print(f"| {name} | {none:.1f} ms | {cold:.1f} ms | {cold / none - 1:.1%} | {warm:.1f} ms |")


def main(binary: str, folder: str) -> None:
    binary = str(Path(binary).resolve())
    os.makedirs(folder, exist_ok=True)
    os.chdir(folder)
    for name, options in INPUTS.items():
        with open(name, "w") as file:
            subprocess.run([binary, "simulate", *options.split(), "-q"], stdout=file, check=True)
    print("| Job | cutbench |\n|---|---|")
    for name, command in JOBS.items():
        runs = [run([binary, *command.split(), "--no-cache", "-q"]) for _ in range(5)]
        best = min(runs, key=lambda timed: timed.seconds)
        print(f"| {name} | {best.seconds:.3f} s, {best.megabytes:.0f} MB |", flush=True)
    cache_costs(binary)


if __name__ == "__main__":
    main(*sys.argv[1:])
