"""`python -m synthgen.trainers.bundle RUN` makes a run's model the bundled one of its method."""

import argparse

from .registry import PRETRAINED, load_model

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run")
    model = load_model(parser.parse_args().run)
    # Half precision halves the file. Normalisation statistics need the full range.
    halved = {name: value.half() for name, value in model.state_dict().items() if value.ndim > 1}
    PRETRAINED.mkdir(exist_ok=True)
    model.save(PRETRAINED / f"{model.method}.safetensors", halved)
