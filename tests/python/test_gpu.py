"""Arrays on a GPU are coded there, to the host's bytes, and come back as their own kind."""

from concurrent.futures import ThreadPoolExecutor

import ml_dtypes  # noqa: F401 (gives NumPy its bfloat16)
import numpy as np
import pytest

import zestpy
from fields import same_bits, smooth
from gpu_libraries import LIBRARIES
from pages import examples_in

FIELD = smooth((13, 18, 23))


@pytest.fixture(scope="module")
def gpu(request):
    return LIBRARIES[request.param]()


def on(*names):
    return pytest.mark.parametrize("gpu", names, indirect=True)


on_all = on(*LIBRARIES)
on_writable = on("cupy", "torch", "emulated")


def check_against_host(gpu, array, values, **keywords):
    data, expected = zestpy.compress(array, **keywords), zestpy.compress(values, **keywords)
    assert gpu.get(data).tobytes() == expected
    assert same_bits(gpu.get(zestpy.decompress(data)), zestpy.decompress(expected))
    assert zestpy.info(data) == zestpy.info(expected)


@on_all
@pytest.mark.parametrize(
    "keywords",
    [
        {},
        {"rate": 8},
        {"tolerance": 0.01},
        {"relative": 1e-3, "pointwise": 0.01, "non_negative": True, "index": True},
        {"precision": 14, "checksum": True, "separate": 0},
        {"ratio": 5},
    ],
    ids=lambda keywords: next(iter(keywords), "lossless"),
)
def test_modes(gpu, keywords):
    check_against_host(gpu, gpu.put(FIELD), FIELD, **keywords)


@on_all
@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "int16", "uint8", "complex64"])
def test_types(gpu, dtype):
    values = smooth(FIELD.shape, dtype)
    check_against_host(gpu, gpu.put(values), values, tolerance=1)


@on_all
@pytest.mark.parametrize("shape", [(), (0, 3), (1, 9, 1), (2, 3, 2, 5, 6)], ids=str)
def test_shapes(gpu, shape):
    values = smooth(shape)
    check_against_host(gpu, gpu.put(values), values, relative=0.01 if shape else None)


@on_all
def test_missing_values_and_no_setting_outlives_its_call(gpu):
    values = np.where(FIELD > 70, np.nan, np.where(FIELD < 30, np.float32(-1e30), FIELD))
    check_against_host(gpu, gpu.put(values), values, rate=4, fill=-1e30, checksum=True)
    check_against_host(gpu, gpu.put(FIELD), FIELD, rate=8)
    with pytest.warns(zestpy.ZestWarning, match="losslessly"):
        check_against_host(gpu, gpu.put(values), values, tolerance=0.1)


@on_all
def test_views(gpu):
    array = gpu.put(FIELD)
    check_against_host(gpu, array[1:, ::2, 3::5], FIELD[1:, ::2, 3::5], rate=8)
    check_against_host(gpu, array.swapaxes(0, 2), FIELD.swapaxes(0, 2), rate=8)
    wide = gpu.module.broadcast_to(array[:, :1], FIELD.shape)
    check_against_host(gpu, wide, np.broadcast_to(FIELD[:, :1], FIELD.shape), rate=8)


@on_all
@pytest.mark.parametrize(
    "region", [np.s_[2:9, ..., 5], np.s_[::-2, 3:, None, 1::3]], ids=["box", "steps"]
)
def test_regions(gpu, region):
    data = zestpy.compress(gpu.put(FIELD))
    assert same_bits(gpu.get(zestpy.decompress(data, region=region)), FIELD[region])


@on_all
def test_streams_of_one_length_are_told_apart(gpu):
    values = smooth((8, 8, 16))
    cases = [(values, 8), (values, 8), (values.reshape(16, 8, 8), 8), (values[:4], 16), (values, 8)]
    streams = [zestpy.compress(array, rate=rate) for array, rate in cases]
    streams.append(zestpy.compress(values.astype("float16"), rate=7.5625))
    assert len(set(map(len, streams))) == 1
    for data in streams:
        decoded = zestpy.decompress(gpu.put(np.frombuffer(data, "uint8")))
        assert same_bits(gpu.get(decoded), zestpy.decompress(data))


@on_all
def test_results_share_no_memory(gpu):
    for values in FIELD, FIELD[0, 0, 0, ...]:
        streams = [zestpy.compress(gpu.put(np.asarray(values * sign)), rate=64) for sign in (1, -1)]
        first, second = map(zestpy.decompress, streams)
        assert np.allclose(gpu.get(first), values) and np.allclose(gpu.get(second), -values)


@on_all
def test_a_stream_on_the_gpu_decodes_to_the_host(gpu):
    out = np.zeros_like(FIELD)
    assert same_bits(zestpy.decompress(zestpy.compress(gpu.put(FIELD)), out=out), FIELD)


@on_all
def test_refusals(gpu):
    array = gpu.put(FIELD)
    with pytest.raises(zestpy.ZestError, match="only on the CPU"):
        zestpy.compress(array, tolerance=1, fit="thorough")
    with pytest.raises(TypeError, match="1D array of uint8"):
        zestpy.decompress(array)
    with pytest.raises(zestpy.StreamError, match="cut short"):
        zestpy.decompress(zestpy.compress(array)[:-16])


@on_all
def test_saving(gpu, tmp_path, monkeypatch):
    monkeypatch.setattr(zestpy._places.Gpu, "slab_values", 4000)
    zestpy.save(tmp_path / "field", gpu.put(FIELD), tolerance=0.01)
    assert (tmp_path / "field").read_bytes() == zestpy.compress(FIELD, tolerance=0.01, index=True)


@on_all
def test_threads(gpu):
    array = gpu.put(FIELD)
    with ThreadPoolExecutor(2) as pool:
        streams = list(pool.map(lambda _: zestpy.compress(array, rate=8), range(4)))
    assert {gpu.get(data).tobytes() for data in streams} == {zestpy.compress(FIELD, rate=8)}


@on_writable
def test_out(gpu, tmp_path):
    zestpy.save(tmp_path / "field", FIELD)
    whole = gpu.put(np.zeros((4, *FIELD.shape), "float32"))
    out = whole[0]
    assert zestpy.decompress(zestpy.compress(gpu.put(FIELD)), out=out) is out
    zestpy.decompress(zestpy.compress(FIELD), out=whole[1])
    zestpy.decompress(zestpy.compress(FIELD), region=np.s_[:, 4, ::2], out=whole[2, :, 4, ::2])
    zestpy.open(tmp_path / "field").read(np.s_[3:8], out=whole[3, 3:8])
    expected = np.stack([FIELD] * 4)
    expected[2:] = 0
    expected[2, :, 4, ::2], expected[3, 3:8] = FIELD[:, 4, ::2], FIELD[3:8]
    assert same_bits(gpu.get(whole), expected)


@on_writable
def test_work_on_a_side_stream_comes_first(gpu):
    expected = zestpy.compress(FIELD, rate=16)
    source, array, zeros = gpu.put(FIELD), gpu.put(FIELD * 0), gpu.put(FIELD * 0)
    sound = zestpy.compress(source, rate=16)
    data = gpu.put(np.zeros(len(expected), "uint8"))
    gpu.get(data)  # the side stream does not follow the default one
    with gpu.side_stream():
        gpu.copy_late(array, source)
        assert gpu.get(zestpy.compress(array, rate=16)).tobytes() == expected
        gpu.copy_late(data, sound)
        assert same_bits(gpu.get(zestpy.decompress(data)), zestpy.decompress(expected))
        gpu.copy_late(array, zeros)
        zestpy.decompress(expected, out=array)
        assert same_bits(gpu.get(array), zestpy.decompress(expected))


@on("cupy", "emulated")
def test_a_stream_may_be_longer_or_shorter_than_the_last(gpu):
    for scale in 1, 1, 1e3, 1e-2, 1e3:
        values = FIELD * np.float32(scale)
        check_against_host(gpu, gpu.put(values), values, tolerance=0.37)


@on("cupy", "emulated")
def test_negative_strides(gpu):
    check_against_host(gpu, gpu.put(FIELD)[::-1, :, ::-2], FIELD[::-1, :, ::-2], rate=8)


@on("cupy", "emulated")
def test_the_example_in_the_docs(gpu):
    (example,) = [code for code in examples_in("docs/python.md") if "cupy" in code]
    exec(example, names := {"a": FIELD, "zestpy": zestpy})
    assert abs(gpu.get(names["b"]) - FIELD).max() <= 1e-3


@on("emulated")
def test_an_array_is_coded_on_its_own_device(gpu):
    with gpu.module.cuda.Device(1):
        array = gpu.put(FIELD)
    decoded = zestpy.decompress(zestpy.compress(array))
    assert same_bits(gpu.get(decoded), FIELD)
    assert (decoded.device.id, gpu.module.cuda.runtime.getDevice()) == (1, 0)


@on("torch")
def test_gradients_conjugates_and_tensors_on_the_host(gpu):
    torch, values = gpu.module, smooth((9, 10), "complex64")
    check_against_host(gpu, torch.nn.Parameter(gpu.put(FIELD)), FIELD, rate=8)
    check_against_host(gpu, gpu.put(values).conj(), values.conj())
    tensor = torch.tensor(FIELD, dtype=torch.bfloat16, requires_grad=True)
    out = torch.zeros_like(tensor)
    assert torch.equal(zestpy.decompress(zestpy.compress(tensor), out=out), tensor)


@on("jax")
def test_a_computation_in_flight_comes_first(gpu):
    def count(array):
        return gpu.jax.lax.fori_loop(0, 5000, lambda _, values: values + 1, array)

    array = gpu.jax.jit(count)(gpu.put(np.zeros((64, 64), "float32")))
    assert zestpy.info(data := zestpy.compress(array)).shape == (64, 64)
    assert (gpu.get(zestpy.decompress(data)) == 5000).all()


@on("jax")
def test_what_jax_cannot_hold_is_refused(gpu):
    with pytest.raises(TypeError, match="cannot be out"):
        zestpy.decompress(zestpy.compress(FIELD), out=gpu.put(FIELD))
    with pytest.raises(TypeError, match="jax_enable_x64"):
        zestpy.decompress(gpu.put(np.frombuffer(zestpy.compress([1.0]), "uint8")))
