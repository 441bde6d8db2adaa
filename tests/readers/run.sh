#!/bin/sh
# Loads each export with the program that it is meant for. Run it from the repository's root, in an
# environment with `.[all,dev]`, which it leaves as it is. The readers are kept in build/readers.
set -eu
readers="${READERS:-$PWD/build/readers}"
install() { python -m pip install --quiet --disable-pip-version-check --no-compile --no-deps --target "$@"; }
[ -d "$readers/new" ] || install "$readers/new" -r tests/readers/requirements.txt
[ -d "$readers/old" ] || install "$readers/old" lmdb==1.4.1
OLD_LMDB="$readers/old" PYTHONPATH="$readers/new" HF_DATASETS_OFFLINE=1 \
    python -m pytest tests/readers/real_readers.py "$@"
