"""Records the jobs that use aot_eager, for the quick tests: `python save_jobs.py [--keep DIR]`.

Run it with a Python that has their libraries. The traces go to testdata/remedies/jobs.tar.xz.
"""

import argparse
import io
import re
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "testdata/recording"))
from record import WORK, scrub  # noqa: E402

RECORD = re.compile(r"^[A-Z]\d{4} .*\n(?:\t.*\n)*", re.MULTILINE)
# The bulk of a trace, from which no finding is made.
UNUSED = re.compile(r'\] \{"(aot_\w+_graph|dump_file|describe_(storage|tensor))"|"name": "aot_')


def trimmed(job: Path, folder: Path) -> bytes:
    (trace,) = folder.glob("dedicated_log_*")
    records = RECORD.findall(trace.read_text())
    text = "".join(each for each in records if not UNUSED.search(each.partition("\n")[0]))
    text = re.sub(r"(?<![\w./-])[\w./-]*/site-packages/", "/opt/conda/lib/site-packages/", text)
    text = re.sub(r"(?<![\w./-])[\w./-]*/lib/python3\.\d+/", "/opt/python/lib/python3/", text)
    text = re.sub(rf"(?<![\w./-])[\w./-]*/{job.name}", str(WORK / job.name), text)
    return scrub(text).encode()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="keep recordings here, and use them again")
    work = parser.parse_args().keep or Path(tempfile.mkdtemp(prefix="jobs-"))
    with tarfile.open(ROOT / "testdata/remedies/jobs.tar.xz", "w:xz") as archive:
        for job in sorted(Path(__file__).resolve().parent.glob("jobs/*.py")):
            if "aot_eager" not in job.read_text():
                continue
            folder = work / job.stem
            if not folder.exists():
                record = [ROOT / "build/pt2scope", "record", "-o", folder]
                subprocess.run([*record, "--", sys.executable, job], check=True)
            data = trimmed(job, folder)
            member = tarfile.TarInfo(f"{job.stem}.log")
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))


if __name__ == "__main__":
    main()
