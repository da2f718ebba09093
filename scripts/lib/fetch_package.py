"""Installs conda-forge packages with no conda program: fetch_package.py PREFIX DOWNLOADS SPEC...

This runs on the machine's own Python, which py-rattler needs to be 3.10 or newer.
"""

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def fetch(prefix: Path, downloads: Path, specs: list[str]) -> None:
    records = await rattler.solve(
        ["conda-forge"],
        specs,
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=False)


if __name__ == "__main__":
    asyncio.run(fetch(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]))
    # Rattler's threads outlive the event loop, and can crash an interpreter that is shutting down.
    os._exit(0)
