"""The examples in the docs."""

import re
from pathlib import Path


def examples_in(page):
    text = (Path(__file__).parents[2] / page).read_text()
    return re.findall(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
