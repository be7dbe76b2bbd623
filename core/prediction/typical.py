"""What a model's file says about the usual size of its inputs."""

from statistics import median_low

import pandas as pd

from ...models.model import Model


def typical_values(model: Model) -> dict[str, float | str]:
    """Each input's stored median or mode, or else the middle value among the model's worked examples."""
    examples, values = model.description.examples if model.description else (), dict[str, float | str]()
    for name, variable in model.inputs.items():
        given = pd.Series([example.inputs.get(name) for example in examples], dtype="category")
        if variable.usual is not None:
            values[name] = variable.usual
        elif worked := variable.read(given).dropna().tolist():
            values[name] = worked[0] if variable.levels else median_low(worked)
    return values
