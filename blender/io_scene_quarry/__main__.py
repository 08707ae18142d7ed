"""The command line, which needs no installing: blender -b FILE.blend --python __main__.py -- -o OUT.pak"""

import importlib
import sys
from pathlib import Path

if __name__ == "__main__":
    folder = Path(__file__).resolve().parent
    sys.path.insert(0, str(folder.parent))
    importlib.import_module(f"{folder.name}.command").main()
