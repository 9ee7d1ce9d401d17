"""Puts rdlab_export ahead of nbconvert, which takes the first entry point named html."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))
