"""The examples in the docs."""

import re
from pathlib import Path


def examples_in(page, language="python"):
    text = (Path(__file__).parents[2] / page).read_text()
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
