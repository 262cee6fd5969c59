from heldout.protocol.fitting.algorithm import Algorithm, Setting

__all__ = ["Algorithm", "Setting"]
