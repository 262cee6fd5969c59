"""Beyond one split: simulation before a study, stress tests after it, and replication."""
