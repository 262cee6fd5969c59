"""Turn a config into jobs, each fingerprinted by just what its outputs depend on."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from heldout.analyses.registry import ANALYSES, requested
from heldout.config import parse_config
from heldout.data.collect import collect
from heldout.data.table import Table
from heldout.engine.plan import Plan
from heldout.engine.survey import survey
from heldout.protocol.algorithms import Algorithm
from heldout.protocol.partition import Development, Partition, partition_at, partition_count
from heldout.protocol.sweep import plan_shards
from heldout.stages.refit import MODEL
from heldout.study.codec import content_hash, encode, load
from heldout.study.fingerprints import file_hash, fingerprint
from heldout.study.jobs import BASE_MEGABYTES, Job, new_job, outputs, shelve
from heldout.study.own_code import code_named_in
from heldout.study.store import recover

COPIES_OF_THE_TABLE = 8  # Reading text holds the file, its cells and the numbers at once.


def make_plan(settings: dict[str, Any], replications: list[str]) -> dict[str, Any]:
    return _Planner(settings).plan(replications).plain()


class _Planner:
    def __init__(self, settings: dict[str, Any]) -> None:
        self.config = config = parse_config(settings)
        self.given = config.model_dump(exclude_defaults=True, by_alias=True)
        self.files = {name: file_hash(Path(name)) for name in config.data.files}
        self.megabytes = BASE_MEGABYTES
        self.jobs: list[Job] = []
        self.table = self._table()
        self.megabytes += COPIES_OF_THE_TABLE * self.table.x.nbytes // 2**20
        self.survey = survey(config, self.table)
        self.scoring = {"metric": self.survey.metric, "target": asdict(self.table.schema.target)}

    def plan(self, replications: list[str]) -> Plan:
        table = self._collect_job()
        self.jobs.append(table)
        count = partition_count(self.table, self.config)
        partitions = [self._choose(table, index) for index in range(count)]
        known = self._evaluate(partitions)
        for name in requested(self.config):
            if name != "simulation":
                self.jobs += self._analysis(name, known)
        simulation = self._analysis("simulation", known)
        own_code, libraries = code_named_in(self.given)
        replicated = {file: file_hash(Path(file)) for file in replications}
        return Plan(
            sources=self.files | own_code | replicated,
            study=self.jobs,
            simulation=simulation,
            simulation_requested="simulation" in requested(self.config),
            replications=replications,
            models=partitions[0]["models"],
            outcome=known,
            about={
                "config": self.given,
                "left_out": self.survey.roster.left_out,
                "data": self.files,
                "own_code": own_code,
                "libraries": libraries,
            },
        )

    def _table(self) -> Table:
        # A generator of the user's own is known to the fingerprint only once it is imported.
        if self.files and recover((job := self._collect_job()).name):
            return load(job.folder / "table.npz", Table)
        return collect(self.config)

    def _collect_job(self) -> Job:
        config = self._sections("data", *["seed"] * bool(self.config.data.generator))
        scores = sorted({a.column for a in self.config.algorithms.values() if a.column})
        config["algorithms"] = {f"column {k}": {"column": name} for k, name in enumerate(scores)}
        if reading := [name for name, options in self.config.analyses.items() if options.columns]:
            config["analyses"] = {name: self.given["analyses"][name] for name in reading}
        return self._job("collect", "", {"config": config}, {}, files=self.files)

    def _choose(self, table: Job, index: int) -> dict[str, Any]:
        """Everything up to the fitted models, for one partition."""
        parts = partition_at(self.table, self.config, index) if index else self.survey.partition
        fold = f"fold {index}" if index else ""
        config = self._sections("data", "seed", "partition", "selection")
        inputs = {"table": table.output("table.npz")}
        split = self._add("partition", fold, {"config": config, "index": index}, inputs)
        rows = _hash_rows(parts.development)
        sweeps, models = [], {}
        for name, algorithm in self.survey.roster.algorithms.items():
            sweep, models[name] = self._sweep(algorithm, parts, split, rows)
            sweeps.append(sweep)
        trials = [path for sweep in sweeps for path in sweep["trials"]]
        settings = self.scoring | {"sweeps": sweeps, "index": index}
        return {
            "partition": split,
            "select": self._add("select", fold, settings, {"trials": trials}),
            "models": models,
            "fitted_rows": len(parts.development.refit),
            "repeat": parts.repeat,
            "drawn_from": parts.drawn_from,
        }

    def _sweep(
        self, algorithm: Algorithm, parts: Partition, split: Job, rows: str
    ) -> tuple[dict[str, Any], str]:
        """These jobs rest on the rows themselves: a change that spares them refits nothing."""
        text, _ = encode(algorithm)
        settings = {"algorithm": shelve(text), "metric": self.survey.metric}
        inputs = {"development": split.output("development.npz")}
        entry = self.config.algorithms.get(algorithm.name)
        column = entry and entry.column and content_hash(parts.development.table.extra)
        label, named = f"{algorithm.name} {split.label}".strip(), json.loads(text)
        shards = plan_shards(algorithm, parts.development)
        megabytes = self.megabytes + int(max(shard.megabytes for shard in shards))
        more: dict[str, Any] = {"basis": [rows, column], "named": named, "megabytes": megabytes}
        # The slowest algorithm goes first, so that its refit does not run alone at the end.
        more["priority"] = sum(shard.seconds for shard in shards)
        jobs = [
            self._add(
                "sweep",
                f"{label} {number}/{len(shards)}",
                settings | {"shard": json.loads(encode(shard)[0])},
                inputs,
                **more,
            )
            for number, shard in enumerate(shards, 1)
        ]
        trials = outputs(jobs, "trials.npz")
        refit = self._add("refit", label, settings, inputs | {"trials": trials}, **more)
        return {"algorithm": settings["algorithm"], "trials": trials}, refit.output(MODEL)[0]

    def _evaluate(self, partitions: list[dict[str, Any]]) -> dict[str, list[str]]:
        """From `check` to `bootstrap`; gives the files that later jobs may read."""
        splits = [part.pop("partition") for part in partitions]
        selections = outputs([part.pop("select") for part in partitions], "selection.npz")
        rows = {name: splits[0].output(f"{name}.npz") for name in ("development", "assignment")}
        config = self._sections("data", "seed", "partition", "selection", "inference")
        check = self._add("check", "", {"config": config}, rows)
        evaluate = self._add(
            "evaluate",
            "",
            {"partitions": partitions, "scored": self._scored(), "marks": self._marks()},
            {
                "test": outputs(splits, "test.npz"),
                "selection": selections,
                "models": [path for part in partitions for path in part["models"].values()],
            },
        )
        scored = {"selection": selections[:1], "evaluations": evaluate.output("evaluations.npz")}
        config = self._sections("seed", "inference") | {"data": {}}
        bootstrap = self._add("bootstrap", "", self.scoring | {"config": config}, scored)
        return {
            **rows,
            **scored,
            "characteristics": splits[0].output("characteristics.npz"),
            "checks": check.output("checks.npz"),
            "look": evaluate.output("look.json"),
            "estimates": bootstrap.output("estimates.npz"),
        }

    def _scored(self) -> dict[str, Any]:
        """What, besides rows, features and the chosen settings, makes an evaluation a new look."""
        searching = ("grid", "search", "budget")
        fixed = {
            name: kept
            for name, entry in self.given.get("algorithms", {}).items()
            if (kept := {key: value for key, value in entry.items() if key not in searching})
        }
        own_code = sorted(map(str, code_named_in(fixed)[0].values()))
        rows = self.survey.partition.development
        fitted = content_hash(rows.table.key[rows.refit])
        return {
            "seed": self.config.seed,
            "models": fingerprint(fixed, own_code, self._sections("decision"), fitted),
        }

    def _marks(self) -> list[str]:
        """Drawing again from one generator until it pleases is reuse too."""
        generator = self.config.data.generator
        drawn = [fingerprint(generator, self.config.data.params)] if generator else []
        return [*self.table.schema.marks, *drawn]

    def _analysis(self, name: str, known: dict[str, list[str]]) -> list[Job]:
        analysis = ANALYSES[name]
        config = {k: v for k, v in self.given.items() if k not in ("analyses", "simulation")}
        if name == "simulation":
            config |= self._sections("simulation")
        else:
            config["analyses"] = {name: self.given["analyses"][name]}
        seen = {
            "rows": ["development"],
            "selection": ["development", "selection"],
            "evaluation": ["development", "selection", "evaluations", "estimates"],
        }[analysis.needs]
        inputs, settings = {key: known[key] for key in seen}, {"analysis": name, "config": config}
        count = analysis.batches(self.config)
        batches = [
            self._job("analyse", f"{name} {k + 1}/{count}", settings | {"batch": k}, inputs)
            for k in range(count)
        ]
        records = {"records": outputs(batches, "records.npz")}
        return [*batches, self._job("combine", name, settings, inputs | records)]

    def _sections(self, *names: str) -> dict[str, Any]:
        return {name: self.given[name] for name in names if name in self.given}

    def _add(self, *arguments: Any, **more: Any) -> Job:
        self.jobs.append(job := self._job(*arguments, **more))
        return job

    def _job(
        self,
        stage: str,
        label: str,
        settings: dict[str, Any],
        inputs: dict[str, list[str]],
        files: dict[str, str | None] | None = None,
        named: Any = None,
        **more: Any,
    ) -> Job:
        own_code, libraries = code_named_in([settings, named])
        more = {"megabytes": self.megabytes, "sources": own_code | (files or {})} | more
        return new_job(stage, label, settings | {"libraries": libraries}, inputs, **more)


def _hash_rows(development: Development) -> str:
    table = development.table
    schema = replace(table.schema, dropped={}, rows_without_target=(), marks=())
    bare = replace(table, schema=schema, row=table.row[:0], extra={})
    return content_hash(replace(development, table=bare))
