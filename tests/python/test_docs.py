"""The examples on the host run as they stand. test_gpu.py runs the other."""

import zestpy
from fields import largest_error, smooth
from pages import examples_in


def test_the_tour(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = [code for code in examples_in("docs/python.md") if "cupy" not in code]
    assert len(examples) == 3
    exec("\n".join(examples), {})


def test_the_readme():
    (example,) = examples_in("README.md")
    exec(example, names := {"a": smooth((30, 40))})
    assert 0 < largest_error(names["b"], names["a"]) <= 1e-3
    assert zestpy.info(names["z"]).ratio > 1
