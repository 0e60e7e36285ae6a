import shutil
from concurrent.futures import ThreadPoolExecutor

import numba

from grnray.runtime.jit import kernel_cache
from grnray.runtime.jit.compiled import kernel
from tests.conftest import ROOT
from tests.driving import python

INNER = (
    "from grnray.runtime.jit.compiled import kernel\n@kernel\ndef inner(x):\n    return x + {}\n"
)
OUTER = """from grnray.runtime.jit.compiled import kernel
from grnray.inner import (
    inner,
)
@kernel
def outer(x):
    return 2 * inner(x)
"""
CALL = "from grnray.outer import outer; print(outer(1), outer.stats.cache_misses.total())"


def test_a_kernel_compiles_once_wherever_its_source_lies_until_it_is_damaged_or_changed(tmp_path):
    def package(name, addend):
        (folder := tmp_path / name / "grnray").mkdir(parents=True)
        shutil.copy(ROOT / "grnray" / "__init__.py", folder)
        shutil.copytree(ROOT / "grnray" / "runtime" / "jit", folder / "runtime" / "jit")
        (folder / "inner.py").write_text(INNER.format(addend))
        (folder / "outer.py").write_text(OUTER)
        return folder.parent

    def call(folder):
        done = python("-c", CALL, cwd=folder, env={"NUMBA_CACHE_DIR": str(tmp_path / "cache")})
        return done.stdout.strip() or done.stderr

    with ThreadPoolExecutor() as together:
        copies = [package("installed", 1), package("shipped", 1)]
        assert sorted(together.map(call, copies)) == ["4 0", "4 1"]
    for pattern, content in (("*.nbi", b""), ("*.nbc", b""), ("*.nbi", b"no pickle")):
        for file in (tmp_path / "cache").rglob(f"outer{pattern}"):
            file.write_bytes(content)
        assert [call(copies[0]), call(copies[0])] == ["4 1", "4 0"]
    assert call(package("edited", 2)) == "6 1"
    assert not [file for copy in copies for file in copy.rglob("*.nb?")]


def test_without_a_writable_home_the_cache_is_temporary(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "file" / "cache"))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    folder = kernel_cache.root.__wrapped__()
    assert folder.parent == tmp_path and folder.stat().st_mode & 0o777 == 0o700


def test_the_users_own_functions_keep_their_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    assert kernel(lambda: 1).stats.cache_path.startswith(str(kernel_cache.root()))
    assert numba.njit(cache=True)(lambda: 1).stats.cache_path.startswith(str(tmp_path))


def test_no_relative_import_hides_from_the_fingerprint():
    sources = (ROOT / "grnray").rglob("*.py")
    assert not [file for file in sources if "\nfrom ." in file.read_text(encoding="utf-8")]
