"""A study on disk: folders, fingerprints, the ledger, history and scaffolding.

Paths are relative: the current directory is the study.
"""
