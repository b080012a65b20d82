"""Times one Python peer in a process of its own. support/harness.cpp does the same for C++."""

import json
import sys
import time
from pathlib import Path

from safetensors.numpy import load_file

from bench.row import Input, Python
from bench.rows import all_rows


def peak_bytes() -> int:
    """This process's peak resident memory."""
    status = Path("/proc/self/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024


def main(row: str, peer: str, folder: Path) -> None:
    """Runs the work as the folder's plan says, and prints the figures as JSON."""
    plan = json.loads((folder / "plan.json").read_text())
    contender = all_rows()[row].peers[peer]
    assert isinstance(contender, Python)
    work = contender.set_up(
        Input(load_file(folder / "data.safetensors"), plan["shape"], plan["threads"], folder)
    )
    seconds: list[float] = []
    while len(seconds) < plan["fewest_runs"] or (
        len(seconds) < plan["most_runs"] and sum(seconds) < plan["seconds"]
    ):
        result = None  # Frees the last result before the next is made.
        start = time.perf_counter()
        result = work.run()
        seconds.append(time.perf_counter() - start)
    print(json.dumps({"seconds": seconds, "peak_bytes": peak_bytes(), "quality": work.quality(result)}))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
