"""Simulated tables whose truth is known, for the tests and the benchmark of the verdicts.

Each takes a generator and about how many rows to make. It gives y, the columns by name, and the
names to judge. Those in UNRELATED have no link with y, and those in RELATED have one. A forest
is left out, since it is slow and gets a tree's verdicts.
"""

import numpy as np

import xlreg

UNRELATED, RELATED = [], []


def listed_in(cases, *option_texts):
    def keep(make):
        cases.extend((make, options) for options in option_texts or [""])
        return make

    return keep


def cells(**named):
    """A range with a header, from columns of numbers or words."""
    return [
        list(named),
        *map(list, zip(*(np.asarray(each).tolist() for each in named.values()), strict=True)),
    ]


def verdicts(y, x, options=""):
    _, *rows = xlreg.REG_EXPLAIN(cells(y=y), cells(**x), f"show=verdicts; {options}")
    return {name: verdict for name, verdict, _ in rows}


def share_right(make, options, rows, seeds):
    """The share of tables in which every judged column gets the verdict that it should."""
    is_related, right = (make, options) in RELATED, []
    for seed in seeds:
        y, x, judged = make(np.random.default_rng(seed), rows)
        found = verdicts(y, x, options)
        right.append(all((found[name] != "unclear") == is_related for name in judged))
    return float(np.mean(right))


def normal(random, rows, count):
    return {f"x{at}": random.normal(size=rows) for at in range(1, count + 1)}


def wander(random, rows):
    return 50 + random.normal(size=rows).cumsum()


def names(prefix, numbers):
    return [f"{prefix} {number}" for number in numbers]


@listed_in(UNRELATED, "", "method=ridge", "method=lasso", "select=stepwise", "model=tree")
def noise(random, rows):
    x = normal(random, rows, 8)
    return random.normal(size=rows), x, list(x)


@listed_in(UNRELATED, "", "method=lasso", "model=tree")
def beside_a_strong_column(random, rows):
    x = normal(random, rows, 6)
    return random.normal(2 * x["x1"]), x, list(x)[1:]


@listed_in(UNRELATED, "", "se=hac", "model=tree")
def two_walks(random, rows):
    return wander(random, rows), {"Spend": wander(random, rows)}, ["Spend"]


@listed_in(UNRELATED)
def two_walks_out_of_order(random, rows):
    places = random.permutation(rows)
    x = {"Year": 1801.0 + places, "Spend": wander(random, rows)[places]}
    return wander(random, rows)[places], x, ["Spend"]


@listed_in(UNRELATED)
def two_trends(random, rows):
    rise = np.arange(rows) * 10 / rows
    return random.normal(2 * rise, 2), {"Spend": random.normal(rise)}, ["Spend"]


def by_shop(random, rows, slope):
    shop, price = random.permutation(2 * rows) % 15, random.normal(size=2 * rows)
    area = random.integers(50, 300, 15)[shop] * 1.0
    y = random.normal(slope * area - price + random.normal(size=15)[shop])
    return y, {"Area": area, "Price": price}, shop


@listed_in(UNRELATED)
def a_fact_about_each_shop(random, rows):
    return *by_shop(random, rows, 0)[:2], ["Area"]


@listed_in(UNRELATED, "cluster=Patient")
def patients_seen_five_times(random, rows):
    patient = np.arange(rows) // 5
    y = random.normal(random.normal(size=rows)[patient], 0.7)
    return y, {"Treated": patient % 2.0, "Patient": names("Patient", patient)}, ["Treated"]


@listed_in(UNRELATED, "model=poisson")
def overdispersed_counts(random, rows):
    x = {name: np.exp(0.6 * each) for name, each in normal(random, rows, 2).items()}
    means = np.exp((1 + x["x1"].clip(max=4)) / 2)
    return random.negative_binomial(2, 2 / (2 + means)) * 1.0, x, ["x2"]


@listed_in(UNRELATED, "model=logit", "model=multinomial")
def tossed_coins(random, rows):
    x = normal(random, rows, 5)
    return random.binomial(1, 0.5, rows) * 1.0, x, list(x)


@listed_in(UNRELATED)
def two_series_with_one_season(random, rows):
    season = 2 * np.sin(np.arange(rows) * np.pi / 6)
    return random.normal(season), {"Spend": random.normal(season)}, ["Spend"]


@listed_in(UNRELATED)
def two_smooth_series(random, rows):
    y, spend = (np.convolve(wander(random, rows + 5), np.ones(6), "valid") for _ in range(2))
    return y, {"Spend": spend}, ["Spend"]


@listed_in(UNRELATED, "", "by=Shop")
def walks_in_four_shops(random, rows):
    years, places = rows // 3, random.permutation(rows // 3 * 4)
    y, spend = (np.concatenate([wander(random, years) for _ in range(4)]) for _ in range(2))
    x = {"Shop": names("Shop", places // years), "Year": 1901.0 + places % years}
    return y[places], x | {"Spend": spend[places]}, ["Spend"]


@listed_in(UNRELATED)
def a_fact_about_each_named_shop(random, rows):
    y, x, shop = by_shop(random, rows, 0)
    return y, x | {"Shop": names("Shop", shop)}, ["Area"]


@listed_in(UNRELATED, "", "method=robust")
def scatter_that_grows_with_a_skewed_column(random, rows):
    size = random.lognormal(size=rows)
    return size * random.standard_t(4, rows), {"Size": size}, ["Size"]


@listed_in(UNRELATED, "const=false")
def a_level_and_no_intercept(random, rows):
    return random.normal(100, 5, rows), {"Price": random.uniform(2, 9, rows)}, ["Price"]


@listed_in(UNRELATED, "by=Site")
def groups_that_are_alike(random, rows):
    x = {"Dose": random.normal(size=rows), "Site": names("Site", random.permutation(rows) % 6)}
    return random.normal(x["Dose"]), x, ["Site"]


@listed_in(UNRELATED, "model=logit")
def spells_of_yes_and_a_walk(random, rows):
    spells = np.cumsum(random.uniform(size=rows) < 0.1) + (np.arange(rows) >= rows // 2)
    y = np.abs(spells % 2 - (np.arange(rows) % 29 == 9))
    return y * 1.0, {"Rate": wander(random, rows)}, ["Rate"]


def treatments(random, sizes, means=0.0, scatter=1.0):
    """Groups of these sizes, one after another."""
    group = np.repeat(np.arange(len(sizes)), sizes)
    means, scatter = (np.broadcast_to(each, len(sizes))[group] for each in (means, scatter))
    return random.normal(means, scatter), {"Group": names("Group", group)}, ["Group"]


@listed_in(UNRELATED)
def four_equal_groups(random, rows):
    return treatments(random, [rows // 4] * 4)


@listed_in(UNRELATED)
def a_small_group_that_scatters_most(random, rows):
    return treatments(random, [rows // 10, rows * 3 // 10, rows * 6 // 10], scatter=[4, 1, 1])


@listed_in(UNRELATED)
def a_large_group_that_scatters_most(random, rows):
    return treatments(random, [rows // 10, rows * 3 // 10, rows * 6 // 10], scatter=[1, 1, 4])


@listed_in(UNRELATED)
def tiny_groups_that_scatter_unequally(random, rows):
    return treatments(random, [rows // 20, rows // 15, rows // 10], scatter=[3, 1, 1])


@listed_in(UNRELATED)
def twenty_levels(random, rows):
    return treatments(random, [rows // 20] * 20)


@listed_in(UNRELATED)
def twenty_levels_that_scatter_unequally(random, rows):
    return treatments(random, [rows // 20] * 20, scatter=np.geomspace(1, 4, 20))


@listed_in(UNRELATED, "", "terms=Feed, Sex, Feed*Sex")
def two_factors_in_unequal_cells(random, rows):
    cell = random.permutation(np.r_[0:6, 0:6, random.binomial(5, 0.35, rows - 12)])
    x = {"Feed": names("Feed", cell // 2), "Sex": names("Sex", cell % 2)}
    return random.normal(size=rows), x, list(x)


@listed_in(UNRELATED, "", "terms=Feed, Sex, Feed*Sex")
def two_factors_that_scatter_unequally(random, rows):
    y, x, judged = two_factors_in_unequal_cells(random, rows)
    return y * np.where(np.equal(x["Feed"], "Feed 2"), 3, 1), x, judged


@listed_in(UNRELATED, "model=logit")
def groups_with_one_chance(random, rows):
    y, x, judged = treatments(random, [rows // 3] * 3)
    return (y > 0) * 1.0, x, judged


@listed_in(RELATED)
def one_group_of_four_differs(random, rows):
    return treatments(random, [rows // 4] * 4, [0, 0, 10 / rows**0.5, 0])


@listed_in(RELATED)
def two_tight_groups_beside_a_wide_one(random, rows):
    return treatments(random, [rows // 3] * 3, [0, 10 / rows**0.5, 0], [1, 1, 10])


COX = "model=cox; event=Died"


def followed(random, log_hazards, ends):
    """Times that are cut short at `ends`, and the column that says which were not."""
    times = random.exponential(np.exp(-log_hazards))
    return np.minimum(times, ends), {"Died": (times <= ends) * 1.0}


@listed_in(UNRELATED, COX)
def lives_with_heavy_ties(random, rows):
    x = normal(random, rows, 5) | {"Arm": names("Arm", random.permutation(rows) % 3)}
    y, died = followed(random, np.zeros(rows), random.uniform(0, 3, rows))
    return np.ceil(2 * y), x | died, list(x)


@listed_in(UNRELATED, COX)
def lives_mostly_cut_short(random, rows):
    x = normal(random, 2 * rows, 4) | {"Size": random.lognormal(size=2 * rows)}
    y, died = followed(random, np.zeros(2 * rows), random.uniform(0, 0.35, 2 * rows))
    return y, x | died, list(x)


@listed_in(UNRELATED, COX)
def late_starters_followed_briefly(random, rows):
    start, age = random.uniform(0, 2, rows), random.normal(size=rows)
    y, died = followed(random, age, 2.05 - start)
    return y, {"Start": start, "Age": age, "Weight": random.normal(age)} | died, ["Start", "Weight"]


@listed_in(UNRELATED, f"{COX}; by=Site")
def sites_whose_patients_differ(random, rows):
    site = np.arange(2 * rows) % 3
    age = random.normal(site)
    y, died = followed(random, 0.7 * (age - 1), random.uniform(0, 3, 2 * rows))
    x = {"Age": age, "Dose": random.normal(size=2 * rows), "Site": names("Site", site)}
    return y, x | died, ["Dose", "Site"]


@listed_in(UNRELATED, f"{COX}; cluster=Ward")
def wards_that_differ(random, rows):
    ward = np.arange(2 * rows) % 30
    y, died = followed(random, random.normal(size=30)[ward], random.uniform(0, 3, 2 * rows))
    return y, {"Treated": ward % 2.0, "Ward": names("Ward", ward)} | died, ["Treated"]


@listed_in(RELATED, COX)
def a_drug_in_rows_sorted_by_outcome(random, rows):
    x = normal(random, rows, 2) | {"Drug": np.arange(rows) % 2.0}
    y, died = followed(random, (0.5 - x["Drug"]) * 12 / rows**0.5, random.uniform(0, 4, rows))
    order = np.lexsort((died["Died"], x["Drug"]))
    return y[order], {name: each[order] for name, each in (x | died).items()}, ["Drug"]


@listed_in(RELATED, "", "method=lasso", "select=stepwise")
def one_column_of_eight(random, rows):
    x = normal(random, rows, 8)
    return random.normal(5 * x["x4"] / rows**0.5), x, ["x4"]


def modest_line(random, rows):
    size = random.normal(size=rows)
    return random.normal(5 * size / rows**0.5), size


@listed_in(RELATED)
def in_order_of_x(random, rows):
    y, size = modest_line(random, rows)
    return y[size.argsort()], {"Size": np.sort(size)}, ["Size"]


@listed_in(RELATED)
def in_order_of_y(random, rows):
    y, size = modest_line(random, rows)
    return np.sort(y), {"Size": size[y.argsort()]}, ["Size"]


@listed_in(RELATED)
def a_walk_that_follows_another(random, rows):
    spend = wander(random, rows)
    return wander(random, rows) + 0.6 * spend, {"Spend": spend}, ["Spend"]


@listed_in(RELATED)
def a_trend_under_drift(random, rows):
    drift = np.tril(0.7 ** np.abs(np.subtract.outer(*[np.arange(rows)] * 2))) @ random.normal(
        size=rows
    )
    return 12 * np.arange(rows) / rows + drift, {"Year": 1801.0 + np.arange(rows)}, ["Year"]


@listed_in(RELATED)
def shops_whose_area_counts(random, rows):
    return *by_shop(random, rows, 0.02)[:2], ["Area"]


@listed_in(RELATED)
def six_standards_thrice(random, rows):
    amounts = np.array([1, 2, 5, 10, 20, 50.0])
    y = random.normal(random.normal(2 * amounts, 1.5).repeat(3), 0.1)
    return y, {"Amount": amounts.repeat(3)}, ["Amount"]


@listed_in(RELATED, "", "model=tree")
def a_bare_product(random, rows):
    x = normal(random, rows, 4)
    return random.normal(x["x1"] * x["x2"]), x, ["x1", "x2"]


@listed_in(RELATED)
def near_twins(random, rows):
    size, age = random.normal(size=(2, rows))
    x = {"Area": random.normal(size, 0.05), "Rooms": random.normal(size, 0.05), "Age": age}
    return random.normal(size), x, ["Area", "Rooms"]


@listed_in(RELATED, "", "model=tree")
def a_u_shape(random, rows):
    x = dict(zip("abc", random.uniform(-2, 2, (3, rows)), strict=True))
    return random.normal(x["b"] ** 2, 0.7), x, ["b"]


@listed_in(RELATED, "model=multinomial", "model=ordinal")
def a_u_shape_in_classes(random, rows):
    y, x, judged = a_u_shape(random, rows)
    return np.digitize(y, [0.6, 1.8]) * 1.0, x, judged


@listed_in(RELATED)
def a_peak_in_five_doses(random, rows):
    y = random.normal(np.repeat([1, 2, 5, 2, 1], 4), 0.7)
    return y, {"Dose": np.repeat([0, 10, 20, 30, 40.0], 4)}, ["Dose"]


@listed_in(RELATED)
def ranked_within_regions(random, rows):
    (y, size), region = modest_line(random, rows), np.arange(rows) % 3
    order = np.lexsort((-y, region))
    return y[order], {"Size": size[order], "Region": names("Region", region[order])}, ["Size"]


@listed_in(RELATED, "method=ridge")
def more_columns_than_rows(random, rows):
    x = normal(random, 40, 60)
    return random.normal(1.2 * x["x7"]), x, ["x7"]


@listed_in(RELATED, "model=logit; method=firth")
def a_column_that_decides(random, rows):
    x = normal(random, rows // 3, 3)
    return (x["x2"] > np.median(x["x2"])) * 1.0, x, ["x2"]
