"""Times cauce beside its peers, each in its own process, on the same data and threads."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path

from safetensors.numpy import save_file

from bench.row import Native, Python, Quality, Row
from bench.rows import all_rows

PROGRAMS = Path(__file__).parent.parent / "build" / "bin"


@dataclass(frozen=True)
class Measurement:
    """One contender's median time, peak memory and quality."""

    seconds: float
    peak_bytes: int
    quality: Quality


def measure(row: Row, name: str, contender: Native | Python, folder: Path, threads: int) -> Measurement:
    """Runs one contender on the data in `folder`."""
    if isinstance(contender, Native):
        command = [str(PROGRAMS / contender.program), contender.case]
    else:
        python = Path(sys.prefix).parent / contender.environment / "bin" / "python"
        command = [str(python), "-m", "bench.peer", row.name, name]
    # A machine may pin OpenBLAS to an older, slower kernel, which would weaken a peer.
    environment = {key: value for key, value in os.environ.items() if not key.startswith("OPENBLAS_")}
    environment |= {"OMP_NUM_THREADS": str(threads), "MKL_NUM_THREADS": str(threads)}
    output = subprocess.run(
        [*command, str(folder)], env=environment, stdout=subprocess.PIPE, check=True
    ).stdout
    figures = json.loads(output.splitlines()[-1])
    return Measurement(statistics.median(figures["seconds"]), figures["peak_bytes"], figures["quality"])


def run(row: Row, shape: str, arguments: argparse.Namespace) -> dict[str, Measurement]:
    """Makes the row's data and measures each contender."""
    contenders: dict[str, Native | Python] = {"cauce": row.cauce, **row.variants}
    if not arguments.no_peers:
        contenders |= row.peers
    runs = (
        {"fewest_runs": 1, "most_runs": 1}
        if shape == "toy"
        else {"fewest_runs": arguments.runs, "most_runs": 31}
    )
    plan = {"shape": row.shapes[shape], "threads": arguments.threads, "seconds": arguments.seconds, **runs}
    with tempfile.TemporaryDirectory(prefix="cauce-bench-") as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        save_file(row.make_data(row.shapes[shape], folder), folder / "data.safetensors")
        (folder / "plan.json").write_text(json.dumps(plan))
        return {
            name: measure(row, name, each, folder, arguments.threads) for name, each in contenders.items()
        }


def ratio(row: Row, measurements: dict[str, Measurement]) -> float | None:
    """How many times faster cauce is than the fastest peer."""
    times = [measurement.seconds for name, measurement in measurements.items() if name in row.peers]
    return min(times) / measurements["cauce"].seconds if times else None


def show(row: Row, shape: str, measurements: dict[str, Measurement]) -> None:
    """Prints the row's verdict, then a line for each contender."""
    verdict = ""
    if (times_faster := ratio(row, measurements)) is not None:
        verdict = f": {times_faster:.2f}x the fastest peer"
        if shape == "standard":
            verdict += f", goal {row.goal:g}x, {'met' if times_faster >= row.goal else 'MISSED'}"
    print(f"{row.name} ({shape}){verdict}")
    for name, each in measurements.items():
        quality = "  ".join(f"{metric} {value:.6g}" for metric, value in sorted(each.quality.items()))
        print(
            f"  {name:<28}{each.seconds * 1e3:>11.3f} ms{each.peak_bytes / 1e6:>8.0f} MB  {quality}",
            flush=True,
        )


def main() -> None:
    """Runs the rows that the command line names."""
    rows = all_rows()
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", choices=rows, help=f"any of {', '.join(rows)}")
    parser.add_argument("--shape", default="standard", help="another shape of the data, or 'all'")
    parser.add_argument(
        "--toy", dest="shape", action="store_const", const="toy", help="only check that it runs"
    )
    parser.add_argument("--threads", type=int, default=os.process_cpu_count())
    parser.add_argument("--runs", type=int, default=3, help="the fewest runs")
    parser.add_argument(
        "--seconds", type=float, default=2, help="repeat quick work for this long, up to 31 runs"
    )
    parser.add_argument("--no-peers", action="store_true", help="time cauce alone")
    parser.add_argument(
        "--keep", type=Path, metavar="FOLDER", help="leave the data there, to profile a program"
    )
    parser.add_argument("--json", action="store_true", help="print a list of {row, ratio, goal, ...}")
    arguments = parser.parse_args()

    jobs = [
        (rows[name], shape)
        for name in arguments.rows or rows
        for shape in rows[name].shapes
        if shape == arguments.shape or (arguments.shape == "all" and shape != "toy")
    ]
    if not jobs:
        parser.error(f"none of those rows has the shape '{arguments.shape}'")
    results = []
    for row, shape in jobs:
        measurements = run(row, shape, arguments)
        if not arguments.json:
            show(row, shape, measurements)
        contenders = {name: asdict(each) for name, each in measurements.items()}
        verdict = {"row": row.name, "ratio": ratio(row, measurements), "goal": row.goal}
        results.append(verdict | {"shape": shape, "contenders": contenders})
    if arguments.json:
        print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
