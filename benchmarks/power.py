"""Records for 80% power at level 0.05. These are the figures of the chapter "Sharper certificates"."""

import pandas as pd

from truegain.experiments.sharper.efficiency import DEFAULT, PAPER, compare_rules, ratios_to_limit


def report() -> None:
    grid, upgrades = compare_rules()
    ratios, saving = ratios_to_limit(grid), grid[PAPER] / grid[DEFAULT]
    print(f"{len(grid)} identifiable grid cells")
    print(f"paper / default: median {saving.median():.1f}, least {saving.min():.1f}")
    print(f"default / limit: median {ratios[DEFAULT].median():.2f}, most {ratios[DEFAULT].max():.2f}")
    print("\nMedian records / limit, over the laws on which the rule reaches 80% power")
    medians = {"grid": ratios.median(), "upgrades": ratios_to_limit(upgrades).median()}
    print(pd.DataFrame(medians).to_string(float_format="{:.2f}".format, na_rep="never"))
    print("\nRecords on upgrades; the chapter rounds them to two figures")
    print(upgrades.to_string(float_format="{:.0f}".format, na_rep="never"))


if __name__ == "__main__":
    report()
