"""Runs every benchmark, each in a process of its own: `python -m benchmarks [DATA]`."""

import subprocess
import sys

# By module: its arguments. One that names {data} is left out when there is no data folder.
BENCHMARKS = {
    "core": [],
    "serving": [],
    "release": [],
    "recording": [],
    "text": [],
    "differential": ["{data}/movies"],
    "durability": ["{data}"],
    "private": [],
    "bulk": [],
    "creating": [],
    "importing": [],
    "asking": [],
    "chinook": ["{data}/chinook"],
    "retrieval": ["{data}"],
    "discovery": [],
    "ontology": ["{data}"],
    "soak": [],
}


def main(data=None):
    failed = False
    for name, arguments in BENCHMARKS.items():
        if arguments and data is None:
            print(f"\n{name}: left out, as it needs DATA (see docs/benchmarks.md)", flush=True)
            continue
        print(f"\n{name}", flush=True)
        command = [sys.executable, "-m", f"benchmarks.{name}", *(each.format(data=data) for each in arguments)]
        failed |= subprocess.run(command).returncode != 0
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
