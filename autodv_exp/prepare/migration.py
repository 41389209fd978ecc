"""Steps of formats 1 and 2 in the terms of format 3: a schema, and a list of steps with their fields.

Those formats had one recipe, under the key `table`, `counts` or `texts`, or none. Beside it stood `harmony`, and
`reading` with the options. Format 1 had no texts, no `fractions`, and no total of normalised counts.
"""

import json
from collections.abc import Mapping
from typing import Any


def migrated(old: Mapping[str, Any], stored: Mapping[str, Any]) -> dict[str, Any]:
    """`old` is what the key `steps` held, and `stored` all that was saved beside the map."""
    options = {name: value for name, value in json.loads(stored.get("reading", "{}")).items() if value is not None}
    identifiers, columns = old.get("identifiers", []), old.get("features")
    schema = {"format": options.pop("suffix", None), "options": options, "label": old.get("label")}
    schema |= {"identifiers": identifiers, "types": dict.fromkeys(identifiers, "identifier")}
    if "table" in stored:
        table = json.loads(stored["table"])
        columns, kind = list(table["numbers"]), "table"
        step = ["standardise", {"numbers": table["numbers"], "categories": table["categories"]}]
        schema["types"] |= dict.fromkeys(columns, "number") | dict.fromkeys(table["categories"], "category")
        batch = json.loads(stored.get("harmony", "[null]"))[0]  # it was left out in the same words
        options["ignore"] = [name for name, role in table["roles"].items() if role == "as asked" and name != batch]
    elif "counts" in stored:
        arrays = {name: stored[name] for name in ("kept", "mean", "components")}
        step, kind = ["counts", json.loads(stored["counts"]) | arrays], "counts"
    elif "texts" in stored:
        step, kind = ["texts", texts := json.loads(stored["texts"])], "texts"
        schema["text"] = texts["column"]
    else:
        step, kind = ["as given", {"columns": columns}], "array"
        schema["types"] |= dict.fromkeys(columns or (), "number")
    steps = [["scale check", {"columns": columns, "fractions": True}]] * bool(old.get("fractions")) + [step]
    if "harmony" in stored:
        schema["batch"], batches = json.loads(stored["harmony"])
        arrays = {name: stored[f"harmony.{name}"] for name in ("mean", "centres", "offsets", "priors")}
        steps.append(["harmony", {"column": schema["batch"], "batches": batches, **arrays}])
    return {"schema": schema | {"kind": kind}, "steps": steps}
