"""Names that a shell, Make or Slurm would split, expand or run."""

import shutil
from pathlib import Path

import harness
from workshop import TRAINING

CANARY = "ran"  # the file that appears if a name is executed
NAMES = {
    "blanks": "two  blanks and\ta tab ",
    "substitution": f"$HOME $(touch {CANARY}) $(shell touch {CANARY}) $$",
    "backticks": f"`touch {CANARY}`",
    "quotes": f"it' $(touch {CANARY}) 's \"so",
    "separators": f"a;touch {CANARY};b & c | d > e",
    "make": "a#b%c:d=e,f(g)%j",
    "patterns": "*?[a]{b,c}",
    "backslash": "a\\b\\",
    "dash": "-n --help",
    "tilde": "~root",
    "not ASCII": "données 数据",
}
ALL_AT_ONCE = "".join(NAMES[kind] for kind in ["dash", *(k for k in NAMES if k != "dash")])


class Layout:
    """An installation, a working directory, a job, its data and its output, all so named.

    `job` and `out` are relative to `working`.
    """

    def __init__(self, root: Path, name: str, settings: dict):
        self.root = root
        self.prefix = root / "installed" / name
        self.working = root / "working" / name
        self.job = f"{name}/{name}.yaml"
        self.out = f"{name}.out/{name}"
        shutil.copytree(harness.BUILD / "share/gapipe", self.prefix / "share/gapipe")
        (self.prefix / "lib").symlink_to(harness.BUILD / "lib")
        (self.prefix / "bin").mkdir()
        for path in harness.BIN.iterdir():
            if path.name in ("ga-run", "ga-slurm"):  # these look around their own files
                shutil.copy(path, self.prefix / "bin")
            else:
                (self.prefix / "bin" / path.name).symlink_to(path)
        data = self.working / name / name / name
        data.parent.mkdir(parents=True)
        data.write_text(TRAINING)
        harness.write_job(self.working / self.job, {"input": f"./{name}/{name}", **settings})
        self.before = set(root.rglob("*"))

    def strays(self) -> list[Path]:
        """Canaries, and anything new outside the output."""
        out = self.working / self.out
        new = set(self.root.rglob("*")) - self.before - {out.parent}
        return [path for path in new if path.name == CANARY or not path.is_relative_to(out)]
