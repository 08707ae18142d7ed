"""Exporting from the command line."""

import argparse
import sys

from .export import export
from .report import ExportError, printable


def main() -> None:
    """Export by the arguments after "--". Exit with 1 on a failure and 2 on bad usage."""
    parser = argparse.ArgumentParser(
        prog="blender -b FILE.blend --python __main__.py --", description="Write a Quarry pak."
    )
    parser.add_argument("-o", "--output", required=True, metavar="OUT.pak")
    parser.add_argument("--root", metavar="DIR", help="what names are relative to")
    parser.add_argument("--all-tangents", action="store_true", help="also for meshes without a normal map")
    args = parser.parse_args(sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else [])
    try:
        assets = export(args.output, args.root, args.all_tangents)
    except (ExportError, OSError, ValueError) as error:
        cause = str(error) if isinstance(error, ExportError) else printable(str(error))
        print(f"{printable(args.output)} was not written:\n{cause}", file=sys.stderr)
        sys.exit(1)
    for warning in assets.report.problems:
        print(f"warning: {warning}", file=sys.stderr)
    print(f"{printable(args.output)}: {len(assets.drafts)} assets")
