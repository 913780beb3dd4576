"""A session's processes, ports, CPU and memory, in words."""

from roost.app.config.units import rough_size_label
from roost.app.protocol.text import counted, printable
from roost.app.protocol.topics.costs import ProcessUse, Resources

_MOST_SHOWN = 5


def resource_lines(resources: Resources, most: int | None = _MOST_SHOWN) -> list[str]:
    processes, facts = resources.processes, list[str]()
    if processes:
        facts += (counted(len(processes), "process", "processes"), *_load(*processes))
    if resources.own_ports:
        facts.append("ROOST_PORT {} to {}".format(*resources.own_ports))
    lines = [" · ".join(facts)] if facts else []
    for use in processes[:most]:
        ports = (f"port {port}" for port in use.ports)
        lines.append(
            "  " + " · ".join((f"{use.pid} {printable(use.command)}", *ports, *_load(use)))
        )
    return lines


def _load(*uses: ProcessUse) -> tuple[str, str]:
    cpu, memory = sum(use.cpu_percent for use in uses), sum(use.memory_bytes for use in uses)
    return f"{cpu:.0f}% CPU", rough_size_label(memory)
