"""A study's `profiles/default`, which Snakemake would let override the site's `--profile`."""

import os
import re
import sys
from argparse import ArgumentParser
from pathlib import Path

from heldout.study.files import copy_whole
from heldout.study.fingerprints import source_hash
from heldout.study.layout import SKELETON

PROFILE = Path("profiles/default/config.yaml")
# It turned off rerun triggers and the check for incomplete files, which a user's rules need.
FORMAT_1_PROFILE = "620bcde4eb3ddf33957db084313fa23acfe89ccd115688d57c41bc4b6ce394f7"


def site_sets(*options: str) -> bool:
    """Whether a profile given by `--profile` or SNAKEMAKE_PROFILE has one of these options."""
    from snakemake.cli import get_profile_dir

    parser = ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--profile", action="append")
    given = parser.parse_known_args(sys.argv[1:])[0].profile or [os.getenv("SNAKEMAKE_PROFILE")]
    files = [found[1] for name in given if name and (found := get_profile_dir(name))]
    return any(re.search(rf"(?m)^\s*({'|'.join(options)}) *:", f.read_text()) for f in files)


def upgrade_profile() -> None:
    """Only a file that is still as heldout wrote it."""
    if source_hash(PROFILE) == FORMAT_1_PROFILE:
        copy_whole(SKELETON / PROFILE, PROFILE)
        print(f"Upgraded {PROFILE}, so that rules of your own rerun as usual.", file=sys.stderr)
