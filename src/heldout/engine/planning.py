"""Turn a config into jobs, each fingerprinted by just what its outputs depend on."""

import json
import os
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from heldout.analyses.registry import ANALYSES, requested
from heldout.config import parse_config
from heldout.data.collect import collect
from heldout.data.table import Table
from heldout.engine.plan import PendingRows, Plan, replication_files, replication_name, rows_hashes
from heldout.engine.preflight import preflight
from heldout.learners.algorithm import Algorithm
from heldout.protocol.evaluation import origin_of
from heldout.protocol.partition import Development, Partition, partition_at, partition_count
from heldout.protocol.steps import Branch, Steps
from heldout.protocol.sweep import plan_shards
from heldout.stages.refit import FAILURES, MODEL, TUNED
from heldout.study.codec import content_hash, encode, load, save
from heldout.study.fingerprints import file_hash
from heldout.study.jobs import BASE_MEGABYTES, Job, new_job, outputs, store_spec
from heldout.study.layout import StudyPaths
from heldout.study.looks import look_basis
from heldout.study.own_code import code_named_in
from heldout.study.result_names import result_names
from heldout.study.rows import place_rows
from heldout.study.store import recover

COPIES_OF_THE_TABLE = 8  # Reading text holds the file, its cells and the numbers at once.
Inputs = dict[str, list[str]]


def make_plan(settings: dict[str, Any]) -> Plan:
    return Planner(settings).follow()


@dataclass(frozen=True)
class PlannedPartition:
    """`rows` is the hash of what the fits see."""

    index: int
    parts: Partition
    job: Job
    rows: str


class Planner(Steps[Plan]):
    """Each step of the protocol becomes jobs."""

    def __init__(self, settings: dict[str, Any]) -> None:
        self.config = config = parse_config(settings)
        self.paths = StudyPaths(config.name)
        self.given = config.model_dump(exclude_defaults=True, by_alias=True)
        self.files = {name: file_hash(Path(name)) for name in config.data.files}
        self.megabytes = BASE_MEGABYTES
        self.jobs: list[Job] = []
        self.exploration: list[Job] = []
        self._code: dict[str, tuple[dict[str, str | None], dict[str, str]]] = {}
        collected = self._table()
        self.rows = place_rows(collected, config, self.paths)
        self.table = self.rows.placement.apply(collected)
        self.megabytes += COPIES_OF_THE_TABLE * self.table.x.nbytes // 2**20
        self.preflight = preflight(config, self.table)
        self.candidates, self.count = self.preflight.candidates, partition_count(self.table, config)
        self.scoring = {"metric": self.preflight.metric, "target": asdict(self.table.schema.target)}
        self.texts = {name: encode(a)[0] for name, a in self.candidates.algorithms.items()}
        self.specs = {name: store_spec(text, self.paths) for name, text in self.texts.items()}
        self.jobs.append(self._collect_job())
        self.placement = f"heldout-placement-{content_hash(self.rows.placement)[:16]}.npz"
        save(self.paths.specs / self.placement, self.rows.placement)

    def _table(self) -> Table:
        if recover((job := self._collect_job()).name, self.paths):
            return load(job.folder / "table.npz", Table)
        return collect(self.config)

    def _collect_job(self) -> Job:
        config = self._sections("data", *["seed"] * bool(self.config.data.generator))
        scores = sorted({a.column for a in self.config.algorithms.values() if a.column})
        config["algorithms"] = {f"column {k}": {"column": name} for k, name in enumerate(scores)}
        if reading := [name for name, options in self.config.analyses.items() if options.columns]:
            config["analyses"] = {name: self.given["analyses"][name] for name in reading}
        return self._job("collect", "", {"config": config}, {}, files=self.files)

    def partition(self, index: int) -> PlannedPartition:
        parts = partition_at(self.table, self.config, index) if index else self.preflight.partition
        config = self._sections("data", "seed", "partition", "selection", "effort")
        settings = {"config": config, "placement": self.placement, "index": index}
        inputs = {"table": self.jobs[0].output("table.npz")}
        job = self._add("partition", f"fold {index}" if index else "", settings, inputs)
        return PlannedPartition(index, parts, job, _hash_rows(parts.development))

    def check(self, split: PlannedPartition) -> Job:
        config = self._sections("data", "seed", "partition", "selection", "inference", "accept")
        rows = {name: split.job.output(f"{name}.npz") for name in ("development", "assignment")}
        return self._add("check", "", {"config": config}, rows)

    def sweep(self, split: PlannedPartition, algorithm: Algorithm) -> list[Job]:
        shards = plan_shards(algorithm, split.parts.development)
        return [
            self._fit(
                "sweep",
                f"{number}/{len(shards)}",
                split,
                algorithm,
                {"shard": asdict(shard)},
                {},
                megabytes=self.megabytes + int(shard.megabytes),
                # The slowest algorithm goes first, so that its refit does not run alone at the end.
                priority=sum(shard.seconds for shard in shards),
            )
            for number, shard in enumerate(shards, 1)
        ]

    def refit(self, split: PlannedPartition, algorithm: Algorithm, shards: list[Job]) -> Job:
        inputs = {"trials": _swept(shards), "members": []}
        needs = {"megabytes": max(job.megabytes for job in shards), "priority": shards[0].priority}
        return self._fit("refit", "", split, algorithm, {"members": []}, inputs, **needs)

    def weigh(
        self,
        split: PlannedPartition,
        ensemble: Algorithm,
        members: list[tuple[Algorithm, list[Job]]],
    ) -> list[Job]:
        sweeps = [(self.specs[member.name], _swept(jobs)) for member, jobs in members]
        inputs = {"trials": [path for _, paths in sweeps for path in paths]}
        megabytes = max(job.megabytes for _, jobs in members for job in jobs)
        settings = {"sweeps": sweeps}
        return [self._fit("ensemble", "", split, ensemble, settings, inputs, megabytes=megabytes)]

    def assemble(
        self,
        split: PlannedPartition,
        ensemble: Algorithm,
        found: list[Job],
        members: dict[str, Job],
    ) -> Job:
        inputs = {"trials": _swept(found), "members": outputs([*members.values()], MODEL)}
        settings = {"members": [*members], "files": inputs}
        megabytes = self.megabytes + sum(j.megabytes - self.megabytes for j in members.values())
        return self._fit("refit", "", split, ensemble, settings, inputs, megabytes=megabytes)

    def _fit(
        self,
        stage: str,
        share: str,
        split: PlannedPartition,
        algorithm: Algorithm,
        settings: dict[str, Any],
        inputs: Inputs,
        **more: Any,
    ) -> Job:
        """These jobs rest on the rows themselves: a change that spares them refits nothing."""
        name = algorithm.name
        column = algorithm.column and content_hash(split.parts.development.table.extra)
        return self._add(
            stage,
            " ".join(filter(None, [name, split.job.label, share])),
            settings | {"algorithm": self.specs[name], "metric": self.preflight.metric},
            inputs | {"development": split.job.output("development.npz")},
            named=f"[{self.texts[name]}, {json.dumps(self.scoring)}]",
            basis=[split.rows, column],
            subject=name,
            **more,
        )

    def select(
        self, split: PlannedPartition, sweeps: dict[str, list[Job]], models: dict[str, Job]
    ) -> Job:
        trials = {self.specs[name]: _swept(jobs) for name, jobs in sweeps.items()}
        settings = self.scoring | {"sweeps": list(trials.items()), "index": split.index}
        inputs = {"trials": [path for paths in trials.values() for path in paths]}
        inputs["development"] = split.job.output("development.npz")
        if self.count == 1:
            self.exploration = [job for job in self.jobs if job.stage != "refit"]
            self.exploration.append(self._job("select", "", settings, inputs, basis=[split.rows]))
        failures = outputs([*models.values()], FAILURES)
        inputs, basis = inputs | {"failures": failures}, [split.rows, failures]
        return self._add("select", split.job.label, settings, inputs, basis=basis)

    def evaluate(self, branches: list[Branch], check: Job) -> Inputs:
        """Gives the files that later jobs may read."""
        look = look_basis(self.config, self.preflight.partition.development, self.rows)
        partitions = [
            {"models": _model_files(branch), "origin": origin_of(branch.parts.parts)}
            for branch in branches
        ]
        settings = self.scoring | {"partitions": partitions, "look": look}
        inputs = {
            "test": outputs([branch.parts.job for branch in branches], "test.npz"),
            "selection": outputs([branch.selection for branch in branches], "selection.npz"),
            "models": [path for branch in branches for path in _model_files(branch).values()],
        }
        checks = {"checks": check.output("checks.npz")}  # They may stop it, but change no result.
        job = self._add("evaluate", "", settings, inputs | checks, basis=inputs)
        return {
            **check.inputs,
            "characteristics": branches[0].parts.job.output("characteristics.npz"),
            **checks,
            "selection": job.output("selection.npz"),
            "evaluations": job.output("evaluations.npz"),
            "look": job.output("look.json"),
        }

    def bootstrap(self, kept: Branch, known: Inputs) -> Plan:
        """And all that follows from the evaluation, but for the jobs that rest on the ledger."""
        config: dict[str, Any] = self._sections("seed", "inference") | {"data": {}}
        scored = {name: known[name] for name in ("checks", "selection", "evaluations")}
        bootstrap = self._add("bootstrap", "", self.scoring | {"config": config}, scored)
        known = known | {"estimates": bootstrap.output("estimates.npz")}
        models = _model_files(kept)
        inputs = {name: known[name] for name in ("development", "selection")}
        inputs |= {"table": self.jobs[0].output("table.npz"), "models": [*models.values()]}
        settings = {"config": self._sections("data", "selection", "final_model"), "models": models}
        # The evaluated model was fitted on at least three fifths of the rows, by default.
        megabytes = max(job.megabytes for job in kept.models.values()) * 5 // 3
        self._add("export", "", settings, inputs, megabytes=megabytes)
        for name in requested(self.config):
            if name != "simulation":
                self.jobs += self._analysis(name, known)
        own_code, _ = code_named_in(self.given, self.paths)
        replications = replication_files(self.paths)
        figures, names = self.table.schema.target.kind.figures, map(Path, replications)
        results = result_names(self.config, figures, map(replication_name, names))
        return Plan(
            sources=self.files | own_code | {file: file_hash(Path(file)) for file in replications},
            study=self.jobs,
            simulation=self._analysis("simulation", known),
            exploration=self.exploration,
            simulation_requested="simulation" in requested(self.config),
            replications=replications,
            models=models,
            outcome=known,
            about={
                "config": self.given,
                "algorithms": [*self.specs.values()],
                "left_out": self.candidates.left_out,
                "data": self.files,
                "own_code": own_code,
                "test_explored": self.rows.test_explored,
            },
            rows=self._pending_rows(),
            results={
                "publish": results,
                "simulate": results + result_names(self.config, ["simulation"], []),
            },
        )

    def _pending_rows(self) -> PendingRows:
        file = self.paths.specs / f"heldout-rows-{content_hash(self.rows.file)[:16]}.lock"
        replace(self.rows, paths=[file]).record()
        places = [os.path.relpath(path) for path in self.rows.paths]
        return PendingRows(str(file), places, rows_hashes(self.paths))

    def _analysis(self, name: str, known: Inputs) -> list[Job]:
        unused = ("analyses", "simulation", "final_model")
        config = {k: v for k, v in self.given.items() if k not in unused}
        if name == "simulation":
            config, seen = config | self._sections("simulation"), ["development"]
        else:
            # The selection says which algorithms failed, and must not be tried again.
            config["analyses"] = {name: self.given["analyses"][name]}
            seen = ["development", "selection"]
        seen += ["evaluations", "estimates"] * (ANALYSES[name].needs == "evaluation")
        inputs, settings = {key: known[key] for key in seen}, {"analysis": name, "config": config}
        count = ANALYSES[name].batches(self.config)
        batches = [
            self._job(
                "analyse", f"{name} {k + 1}/{count}", settings | {"batch": k}, inputs, subject=name
            )
            for k in range(count)
        ]
        records = {"records": outputs(batches, "records.npz")}
        return [*batches, self._job("combine", name, settings, inputs | records, subject=name)]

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
        inputs: Inputs,
        files: dict[str, str | None] | None = None,
        named: str = "",
        **more: Any,
    ) -> Job:
        """`named` is the JSON text that names the job's own code, if its settings do not."""
        named = named or json.dumps({k: v for k, v in settings.items() if k != "batch"})
        if named not in self._code:
            self._code[named] = code_named_in(json.loads(named), self.paths)
        own_code, libraries = self._code[named]
        more = {"megabytes": self.megabytes, "sources": own_code | (files or {})} | more
        settings = settings | {"libraries": libraries}
        return new_job(stage, label, settings, inputs, study=self.config.name, **more)


def _swept(jobs: list[Job]) -> list[str]:
    return outputs(jobs, TUNED if jobs[0].stage == "ensemble" else "trials.npz")


def _model_files(branch: Branch) -> dict[str, str]:
    return {name: job.output(MODEL)[0] for name, job in branch.models.items()}


def _hash_rows(development: Development) -> str:
    table = development.table
    schema = replace(table.schema, dropped={}, rows_without_target=(), marks=())
    bare = replace(table, schema=schema, row=table.row[:0], extra={})
    return content_hash(replace(development, table=bare))
