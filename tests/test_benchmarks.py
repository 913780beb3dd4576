from benchmarks.harness.report import table


def test_the_table_gives_medians_spreads_and_ratios_and_admits_a_failure():
    printed = table(
        {
            "Roost": {"Launch (ms)": [20, 90, 25], "CPU (%)": [0.5], "Memory (MiB)": [80]},
            "Peer": {"Launch (ms)": [1000, 1500], "CPU (%)": [0.25]},
        }
    )
    assert printed.splitlines() == [
        "| Measure | Roost | Peer | Ratio |",
        "|---|--:|--:|--:|",
        "| Launch | 25 ms (20 to 90) | 1,250 ms (1,000 to 1,500) | 50× |",
        "| CPU | 0.50% | 0.25% | 0.50× |",
        "| Memory | 80 MiB | failed |  |",
    ]
