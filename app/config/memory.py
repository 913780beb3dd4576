import psutil

_LEAST_FREE = 0.05


def is_memory_low() -> bool:
    memory = psutil.virtual_memory()
    return memory.available < memory.total * _LEAST_FREE
