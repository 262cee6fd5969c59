"""The order of the protocol's steps, which `compare` takes in memory and the workflow as jobs."""

from abc import ABC, abstractmethod
from typing import Any, Generic, NamedTuple, TypeVar

from heldout.learners.algorithm import Algorithm
from heldout.protocol.algorithms import Candidates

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
            sweeps = {name: self.sweep(parts, algorithm) for name, algorithm in algorithms}
            models = {name: self.refit(parts, a, sweeps[name]) for name, a in algorithms}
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
    def select(self, parts: Any, sweeps: dict[str, Any], models: dict[str, Any]) -> Any: ...
    @abstractmethod
    def evaluate(self, branches: list[Branch], checks: Any) -> Any: ...
    @abstractmethod
    def bootstrap(self, kept: Branch, evaluated: Any) -> T: ...
