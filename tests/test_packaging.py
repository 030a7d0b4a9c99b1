import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
PACKAGES = SETTINGS["tool"]["setuptools"]["package-dir"]
FOLDERS = list(PACKAGES.values())


def built_wheel(place):
    """From a copy of the source, which is left in `place`/source."""
    source = place / "source"
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__", ".*"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", place, source]
    subprocess.run(build, check=True, capture_output=True)
    return zipfile.ZipFile(next(place.glob("*.whl")))


def test_the_wheel_holds_every_source_and_data_file_under_one_namespace(tmp_path):
    expected = {
        Path(*package.split("."), file.relative_to(ROOT / folder)).as_posix()
        for package, folder in PACKAGES.items()
        for file in (ROOT / folder).rglob("*")
        if file.is_file()
        and not any(part.startswith((".", "__pycache__")) for part in file.relative_to(ROOT).parts)
    }
    with built_wheel(tmp_path) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected


def test_every_source_folder_is_packaged_and_checked():
    assert sorted(path.parent.name for path in ROOT.glob("*/__init__.py")) == sorted(FOLDERS)
    assert all((ROOT / folder / "py.typed").exists() for folder in FOLDERS)


def test_no_folder_has_more_than_30_loose_source_files():
    tops = [ROOT / name for name in (*FOLDERS, "tests", "benchmarks")]
    folders = {file.parent for top in tops for file in top.rglob("*.py")}
    sizes = {folder.relative_to(ROOT).as_posix(): len(list(folder.glob("*.py"))) for folder in folders}
    assert {name: size for name, size in sizes.items() if size > 30} == {}
