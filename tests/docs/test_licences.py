"""THIRD-PARTY.md against what a bundle really carries."""

import re
import subprocess

import pytest

from harness import REPRISE, ROOT, TARGET

pytestmark = [pytest.mark.once, pytest.mark.skipif(TARGET != "cpu", reason="needs the build")]


def test_the_bundle_lists_each_library_and_has_its_licence(tmp_path):
    bundle = tmp_path / "bundle"
    done = subprocess.run(["tools/bundle.sh", REPRISE, bundle], cwd=ROOT, capture_output=True,
                          text=True)
    assert (done.returncode, done.stderr) == (0, "")
    carried = {path.name for path in (bundle / "lib").iterdir()}
    listed = re.findall(r"`(lib[\w-]+\.so)`", (bundle / "THIRD-PARTY.md").read_text())
    assert {name.rstrip(".0123456789") for name in carried} == set(listed)

    licences = bundle / "licences"
    sources = dict(line.split(": ") for line in (licences / "SOURCES").read_text().splitlines())
    assert set(sources) == carried | {"libiberty.a"}
    assert len(list(licences.glob("*.copyright"))) == len(sources)
    assert "Matteo Frigo" in (licences / "libfftw3-double3.copyright").read_text()
    for text in ["GPL-2", "GPL-3", "LGPL-2.1", "LGPL-3", "Apache-2.0"]:
        assert (licences / text).stat().st_size > 5000
