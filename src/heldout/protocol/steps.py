"""The order of the protocol's steps, which `compare` takes in memory and the workflow as jobs."""

from abc import ABC, abstractmethod
from typing import Any, Generic, NamedTuple, TypeVar

from heldout.learners.algorithm import Algorithm
from heldout.protocol.algorithms import Candidates
from heldout.protocol.ensemble import members_of

T = TypeVar("T")


class Branch(NamedTuple):
    """What one partition leads to before its test rows open; `models` goes by algorithm."""

    parts: Any
    models: dict[str, Any]
    selection: Any


class Steps(ABC, Generic[T]):
    """A step gives whatever stands for its result: the result itself, or the job that makes it.

    There are `count` partitions: several when nested. The study keeps the first one's models.
    """

    count: int
    candidates: Candidates

    def follow(self) -> T:
        algorithms, branches, checks = self.candidates.algorithms.items(), [], None
        for index in range(self.count):
            parts = self.partition(index)
            if index == 0:
                checks = self.check(parts)
            sweeps = {name: self.sweep(parts, a) for name, a in algorithms if not a.is_ensemble}
            models = {n: self.refit(parts, a, sweeps[n]) for n, a in algorithms if n in sweeps}
            for name, ensemble in ((n, a) for n, a in algorithms if a.is_ensemble):
                members = [(m, sweeps[m.name]) for m in members_of(ensemble, dict(algorithms))]
                sweeps[name] = self.weigh(parts, ensemble, members)
                fitted = {member.name: models[member.name] for member, _ in members}
                models[name] = self.assemble(parts, ensemble, sweeps[name], fitted)
            sweeps, models = ({n: each[n] for n, _ in algorithms} for each in (sweeps, models))
            branches.append(Branch(parts, models, self.select(parts, sweeps, models)))
        return self.bootstrap(branches[0], self.evaluate(branches, checks))

    @abstractmethod
    def partition(self, index: int) -> Any: ...
    @abstractmethod
    def check(self, parts: Any) -> Any: ...
    @abstractmethod
    def sweep(self, parts: Any, algorithm: Algorithm) -> Any: ...
    @abstractmethod
    def refit(self, parts: Any, algorithm: Algorithm, found: Any) -> Any: ...
    @abstractmethod
    def weigh(
        self, parts: Any, ensemble: Algorithm, members: list[tuple[Algorithm, Any]]
    ) -> Any: ...
    @abstractmethod
    def assemble(
        self, parts: Any, ensemble: Algorithm, found: Any, members: dict[str, Any]
    ) -> Any: ...
    @abstractmethod
    def select(self, parts: Any, sweeps: dict[str, Any], models: dict[str, Any]) -> Any: ...
    @abstractmethod
    def evaluate(self, branches: list[Branch], checks: Any) -> Any: ...
    @abstractmethod
    def bootstrap(self, kept: Branch, evaluated: Any) -> T: ...
