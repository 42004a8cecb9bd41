"""Write a model as one ONNX file, which runs without vistax.

It takes a picture of any size as bytes of RGB, or a vector if the model was trained on your own.
It gives probabilities and familiarity. The categories' names are in its metadata, and also in
OUT.onnx.json. It holds the model's last stage alone, which `vistax predict --keep 1` uses.
"""

import argparse
import json

MIX_HELP = (
    "how common the categories are taken to be: equal (the default), or as in the training "
    "collection"
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="results/model.vistax")
    add("out", metavar="OUT.onnx", help="the file to write")
    add("--mix", default="equal", metavar="equal|collection", help=MIX_HELP)


def run(args: argparse.Namespace) -> int:
    from vistax.model.export import export_onnx

    graph, beside = export_onnx(args.model, args.out, args.mix)
    facts = json.loads(beside.read_bytes())
    print(f"Wrote {graph} ({graph.stat().st_size / 1e6:,.1f} MB), and its names in {beside}.")
    print("It holds the model's last stage alone, which `vistax predict --keep 1` uses.")
    print(f"  takes {facts['input']}", *(f"  gives {each}" for each in facts["outputs"]), sep="\n")
    limit = max(0, round(facts["unknown_below"], 5))  # without its allowance for rounding errors
    print(f"Answer unknown where familiarity is below {limit:g}.")
    if scale := facts.get("pixel_scale"):
        black, white = scale
        print(f"Scale pictures of more than 8 bits so that {black:g} is 0, and {white:g} is 255.")
    return 0
