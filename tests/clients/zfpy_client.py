"""Prints digests of what zfpy writes and reads. Streams are taken up to their zero padding."""

from hashlib import sha256

import zfpy

import fields

for name, array in [*fields.generated(), *fields.real()]:
    views = [array, array.T, array[..., ::2]] if array.size < 10_000 else [array]
    for view in views:
        for mode in ({"rate": 8}, {"precision": 13}, {"tolerance": fields.tolerance(array)}, {}):
            stream = zfpy.compress_numpy(view, **mode)
            values = zfpy.decompress_numpy(stream)
            assert mode or (values == view).all()
            print(name, mode, sha256(stream.rstrip(b"\0")).hexdigest(), sha256(values).hexdigest())
