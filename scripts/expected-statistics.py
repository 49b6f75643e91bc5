"""Writes the values that tests/stats compares Murmur's statistics with.

    pip install scipy statsmodels scikit-learn
    python scripts/expected-statistics.py && npx prettier --write tests/stats/expected.json

Each case is {"args": [...], "expected": ...}, with the arguments in the order that the test passes.
"""

import itertools
import json
from pathlib import Path

import numpy as np
import scipy
import sklearn
import statsmodels
import statsmodels.api as sm
from scipy import optimize, stats
from sklearn import metrics
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.inter_rater import cohens_kappa
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.power import TTestPower
from statsmodels.stats.weightstats import ttost_paired

OUTPUT = Path(__file__).parent.parent / "tests" / "stats" / "expected.json"
ALTERNATIVES = ["two-sided", "greater", "less"]
rng = np.random.default_rng(1)
cases = {}


def case(name, args, expected):
    cases.setdefault(name, []).append({"args": args, "expected": expected})


def sample(n, tied=False, shift=0.0):
    return rng.normal(shift, 1.5, n).round(0 if tied else 3)


def distributions():
    for z in [-3, 0, 0.5, 1.96, 12]:
        case("normalTail", [z], stats.norm.sf(z))
    for tail in [0.4, 0.025, 1e-6]:
        case("normalCritical", [tail], stats.norm.isf(tail))
    for df in [1, 2, 11, 1079, 100_000]:
        for t in [-2, 1e-6, 2.5, 20]:
            case("tTail", [t, df], stats.t.sf(t, df))
        for level in [0.9, 0.95]:
            case("tCritical", [level, df], stats.t.ppf((1 + level) / 2, df))
    for x, df in itertools.product([0.01, 3.84, 150], [1, 4, 30]):
        case("chiSquaredTail", [x, df], stats.chi2.sf(x, df))


def correlations():
    for n, tied in [(4, False), (6, True), (12, False), (40, True)]:
        x = sample(n, tied)
        y = sample(n, tied) + x.round()
        far = y + 1e6
        case(
            "summarise",
            [far],
            {"n": n, "mean": far.mean(), "sd": far.std(ddof=1), "sem": stats.sem(far)},
        )
        r, p = stats.spearmanr(x, y)
        case("spearman", [x, y], {"r": r, "p": p, "n": n})

    for n, count, tied in [(5, 1, False), (12, 2, True), (30, 1, False)]:
        controls = [sample(n, tied) for _ in range(count)]
        x = sample(n, tied) + controls[0].round()
        y = sample(n, tied) - controls[0].round()
        design = sm.add_constant(np.column_stack(controls))
        r = stats.pearsonr(sm.OLS(x, design).fit().resid, sm.OLS(y, design).fit().resid).statistic
        p = sm.OLS(y, np.column_stack([design, x])).fit().pvalues[-1]
        case("partialCorrelation", [x, y, controls], {"r": r, "p": p, "n": n})


def rank_tests():
    every_split = stats.PermutationMethod(n_resamples=np.inf)
    # SciPy's "exact" method ignores ties, so tied samples are checked against every split.
    for m, n, tied, method in [
        (3, 3, False, "exact"),
        (1, 4, False, "exact"),
        (20, 25, False, "exact"),
        (3, 3, True, every_split),
        (8, 5, True, every_split),
        (60, 45, True, "asymptotic"),
    ]:
        a, b = sample(m, tied, 0.8), sample(n, tied)
        case("cliffsDelta", [a, b], np.sign(np.subtract.outer(a, b)).mean())
        for alternative in ALTERNATIVES:
            u, p = stats.mannwhitneyu(a, b, alternative=alternative, method=method)
            case("mannWhitney", [a, b, alternative], {"u": u, "p": p})

    for sizes, tied in [
        ([2, 1], False),
        ([2, 3, 2], True),
        ([5, 9, 4, 7], False),
        ([12] * 4, True),
    ]:
        groups = [sample(size, tied, 0.5 * at) for at, size in enumerate(sizes)]
        h, p = stats.kruskal(*groups)
        case("kruskalWallis", [groups], {"h": h, "p": p})

        # Jonckheere-Terpstra is Kendall's test between a value and the place of its group.
        places = np.repeat(range(len(sizes)), sizes)
        j = sum(stats.mannwhitneyu(b, a).statistic for a, b in itertools.combinations(groups, 2))
        for alternative in ALTERNATIVES:
            test = stats.kendalltau(
                places, np.concatenate(groups), method="asymptotic", alternative=alternative
            )
            case("jonckheereTerpstra", [groups, alternative], {"j": j, "p": test.pvalue})


def paired_tests():
    for p in [[0.03], [0.01, 0.04, 0.04, 0.9, 0.001], rng.uniform(0, 0.3, 20).round(2)]:
        case("benjaminiHochberg", [p], multipletests(p, method="fdr_bh")[1])

    for n, margin, tied in [(2, 3, False), (12, 0.2, True), (30, 1.5, False)]:
        a, b = sample(n, tied), sample(n, tied)
        p = ttost_paired(a, b, -margin, margin)[0]
        case("tost", [np.column_stack([a, b]), margin], {"difference": (a - b).mean(), "p": p})

    effects = []
    for pairs, gained, lost in [
        (5, 0, 0),
        (5, 1, 0),
        (9, 4, 4),
        (58, 20, 1),
        (310, 70, 15),
        (90_000, 5200, 4900),
    ]:
        counts = {"pairs": pairs, "gained": gained, "lost": lost}
        case("mcnemar", [counts], mcnemar([[pairs - gained - lost, gained], [lost, 0]]).pvalue)
        changes = np.repeat([1, -1, 0], [gained, lost, pairs - gained - lost])
        effects.append({"estimate": changes.mean(), "se": stats.sem(changes, ddof=0)})
        case("pairedEffect", [counts], effects[-1])

    for a, b in itertools.pairwise(effects):
        z = (a["estimate"] - b["estimate"]) / np.hypot(a["se"], b["se"])
        case("compareEffects", [a, b], {"z": z, "p": 2 * stats.norm.sf(abs(z))})


def classification():
    scale = list(range(-3, 4))
    for n in [4, 50]:
        first = rng.choice([-3, -2, 1, 3], n)
        second = np.clip(first + rng.integers(-2, 3, n), -3, 3)
        matrix = metrics.confusion_matrix(first, second, labels=scale)
        case("confusionMatrix", [np.column_stack([first, second]), scale], matrix)
        for weights in [None, "linear", "quadratic"]:
            kappa = cohens_kappa(matrix, wt=weights, return_results=False)
            assert np.isclose(
                kappa, metrics.cohen_kappa_score(first, second, labels=scale, weights=weights)
            )
            case("weightedKappa", [matrix, weights or "none"], kappa)

    for n, tied in [(3, False), (10, True), (40, True)]:
        positive = np.arange(n) % 3 == 0
        scores = sample(n, tied) + positive
        scored = [{"score": s, "positive": p} for s, p in zip(scores, positive, strict=True)]
        case("auroc", [scored], metrics.roc_auc_score(positive, scores))


def regressions():
    for sizes, unit in [([3, 4], 1), ([1, 5, 2, 8, 4], 1e4), ([4] * 12, 1)]:
        cluster = np.repeat(range(len(sizes)), sizes)
        n = len(cluster)
        x = np.column_stack([np.ones(n), sample(n, shift=25) * unit, sample(n, tied=True)])
        y = (0.3 * x[:, 1] / unit + sample(n) + sample(len(sizes))[cluster]).round(3)
        fit = sm.OLS(y, x).fit(cov_type="cluster", cov_kwds={"groups": cluster}, use_t=True)

        def tested(weights):
            test = fit.t_test(weights)
            low, high = test.conf_int()[0]
            interval = {"low": low, "high": high}
            return {
                "estimate": test.effect.item(),
                "se": test.sd.item(),
                "p": test.pvalue.item(),
                "interval": interval,
            }

        expected = {
            "coefficients": [tested(row) for row in np.eye(3)],
            "difference": tested([0, 1, -1]),
        }
        case("clusteredOls", [x, y, cluster], expected)


def permutations():
    for totals in [sample(2), sample(9, True, 1), sample(12, False, 0.7), sample(18, False, 0.5)]:
        test = stats.permutation_test(
            [totals], np.sum, permutation_type="samples", n_resamples=np.inf, batch=2**14
        )
        case("signFlip" if len(totals) < 18 else "sampledSignFlip", [totals], test.pvalue)

    for blocks, tied in [(2, False), (4, True), (5, False)]:
        level = 2 * sample(blocks, tied)
        columns = [sample(blocks, tied, 0.8 * k) + level for k in range(3)]
        budgets = np.repeat([0, 10, 25], blocks)
        observations = [
            {"block": at % blocks, "condition": budget, "value": value}
            for at, (budget, value) in enumerate(zip(budgets, np.concatenate(columns), strict=True))
        ]

        def exact(statistic, alternative):
            return stats.permutation_test(
                columns,
                statistic,
                permutation_type="samples",
                n_resamples=np.inf,
                alternative=alternative,
            ).pvalue

        rho = exact(
            lambda *groups: stats.spearmanr(budgets, np.concatenate(groups)).statistic, "two-sided"
        )
        case("blockedSpearman", [observations], rho)
        case(
            "blockedKruskal",
            [observations],
            exact(lambda *groups: stats.kruskal(*groups).statistic, "greater"),
        )


def expanded_interval(statistic, clusters, level, informative=None):
    """SciPy's percentile interval over cluster indexes, at Hesterberg's expanded level."""
    n = informative or clusters
    tail = stats.norm.sf(np.sqrt(n / (n - 1)) * stats.t.ppf((1 + level) / 2, n - 1))
    indexes = np.arange(clusters)
    result = stats.bootstrap(
        [indexes],
        statistic,
        confidence_level=1 - 2 * tail,
        method="percentile",
        n_resamples=50_000,
        rng=rng,
    )
    low, high = result.confidence_interval
    return {"estimate": statistic(indexes), "low": low, "high": high, "se": result.standard_error}


def bootstraps():
    for n, level in [(12, 0.95), (31, 0.9)]:
        counts = rng.integers(1, 11, n)
        sums = rng.binomial(counts, rng.beta(2, 2, n))
        totals = [{"sum": s, "count": c} for s, c in zip(sums, counts, strict=True)]
        case(
            "bootstrapMean",
            [totals, level],
            expanded_interval(lambda at: sums[at].sum() / counts[at].sum(), n, level),
        )

    a, b = sample(12, shift=1), sample(12)
    case(
        "pairedBootstrap",
        [np.column_stack([a, b]), 0.95],
        expanded_interval(lambda at: (a - b)[at].mean(), 12, 0.95),
    )

    positive = rng.random((20, 3)) < 0.4
    scores = (
        sample(60, tied=True).reshape(20, 3) + positive + sample(20, tied=True)[:, None]
    ).round()
    scored = [
        {"score": scores[at], "positive": positive[at], "cluster": at[0]}
        for at in np.ndindex(20, 3)
    ]
    informative = min(positive.any(axis=1).sum(), (~positive).any(axis=1).sum())

    def area(at):
        wins = np.subtract.outer(scores[at][positive[at]], scores[at][~positive[at]])
        return (np.sign(wins).mean() + 1) / 2

    assert np.isclose(area(np.arange(20)), metrics.roc_auc_score(positive.ravel(), scores.ravel()))
    case("bootstrapAuroc", [scored, 0.95], expanded_interval(area, 20, 0.95, informative))


def flipped_p(differences):
    return stats.permutation_test(
        (differences,), np.sum, permutation_type="samples", n_resamples=np.inf
    ).pvalue


def flipped_interval(differences):
    """The outermost shifts that the exact test does not reject, by bisection."""
    ends = []
    for outside in [differences.min() - 1, differences.max() + 1]:
        inside = differences.mean()
        for _ in range(45):
            middle = (inside + outside) / 2
            inside, outside = (
                (middle, outside) if flipped_p(differences - middle) > 0.05 else (inside, middle)
            )
        ends.append(inside)
    return ends


def contrasts():
    """Rows of contrasts and summary, from a control's and a treatment's values by item and seed."""

    def add_case(control, treated, p, ends):
        difference = {"n": control.size, "difference": (treated - control).mean(), "p": p}
        case("contrasts", [control, treated], {**difference, "low": ends[0], "high": ends[1]})

    for items, seeds, skewed in [(1, 3, False), (1, 8, False), (1, 12, True), (9, 3, False)]:
        control, treated = (
            sample(items * seeds, shift=shift).reshape(items, seeds) for shift in [0, 1]
        )
        if skewed:
            control, treated = np.exp(control), np.exp(treated)
        by_cluster = (treated - control).mean(axis=int(items > 1))
        few = len(by_cluster) < 6
        ends = (
            stats.ttest_1samp(by_cluster, 0).confidence_interval()
            if few
            else flipped_interval(by_cluster)
        )
        add_case(control, treated, flipped_p(by_cluster), ends)

    control, treated = (sample(320, shift=shift).reshape(320, 1) for shift in [0, 0.3])
    test = stats.ttest_rel(treated.ravel(), control.ravel())
    add_case(control, treated, test.pvalue, test.confidence_interval())

    control, treated = ((rng.random((1, 40)) < share) * 1 for share in [0.3, 0.6])
    changes = (treated - control).ravel()
    exact = stats.binomtest((changes > 0).sum(), (changes != 0).sum()).pvalue
    add_case(control, treated, exact, stats.ttest_1samp([*changes, 1, -1], 0).confidence_interval())

    wilson = stats.binomtest(treated.sum(), 40).proportion_ci(method="wilson")
    case(
        "summary",
        [treated],
        {"n": 40, "mean": treated.mean(), "low": wilson.low, "high": wilson.high},
    )
    values = rng.random((1, 10))
    low, high = stats.ttest_1samp(values.ravel(), 0).confidence_interval()
    case("summary", [values], {"n": 10, "mean": values.mean(), "low": low, "high": high})

    differences = rng.normal([[2], [0.8], [0.5], [0]], 1, (4, 10)) + rng.normal(0, 1, 10)
    signs = np.array(list(itertools.product([1, -1], repeat=10)))
    limit = 3 * np.median(np.abs(differences), axis=1, keepdims=True)
    t = np.abs(
        stats.ttest_1samp(signs[:, None, :] * differences.clip(-limit, limit), 0, axis=2).statistic
    )
    order = np.argsort(-t[0])
    steps = [
        (t[:, order[at:]].max(axis=1) >= t[0, test] - 1e-9).mean() for at, test in enumerate(order)
    ]
    adjusted = np.maximum.accumulate(steps)[np.argsort(order)]
    case("westfallYoung", [differences], adjusted)

    p = [0.001, 0.04, 0.012, 0.3, 0.02]
    case("holm", [p], multipletests(p, method="holm")[1])


def power():
    paired = TTestPower()
    for n, level, effect in [
        (6, 0.05, 1.5),
        (12, 0.05, 0.889),
        (34, 0.05, 0.5),
        (20, 0.002, 1),
        (900, 0.01, 0.1),
    ]:
        case("tPower", [n, level, effect], paired.power(effect, n, level))
    for effect, wanted in [(0.5, 0.8), (0.2, 0.8), (0.8, 0.9)]:
        case(
            "seedsNeeded",
            [effect, wanted],
            np.ceil(paired.solve_power(effect, alpha=0.05, power=wanted)),
        )

    for pairs, changing, effect, level in [
        (30, 0.5, 0.3, 0.05),
        (78, 0.1, 0.1, 0.05),
        (120, 0.4, 0.2, 0.01),
    ]:
        gaining = (1 + effect / changing) / 2
        found = sum(
            stats.binom.pmf(changed, pairs, changing) * stats.binom.pmf(gained, changed, gaining)
            for changed in range(1, pairs + 1)
            for gained in range(changed // 2 + 1, changed + 1)
            if stats.binomtest(gained, changed).pvalue <= level
        )
        case("mcnemarPower", [pairs, changing, effect, level], found)


def any_crossing(fractions, edges):
    """The chance, with no effect, that a look's |z| is beyond its edge."""
    t, edges = np.array(fractions[: len(edges)]), np.array(edges)
    cov = np.sqrt(np.minimum.outer(t, t) / np.maximum.outer(t, t))
    normal = stats.multivariate_normal(cov=cov, seed=1, maxpts=10**6, abseps=1e-8, releps=1e-8)
    return 1 - normal.cdf(edges, lower_limit=-edges)


def looks():
    for fractions in [[0.5, 1], [0.4, 0.7, 1]]:
        edges = []
        for fraction in fractions:
            spent = 2 * stats.norm.sf(stats.norm.isf(0.025) / np.sqrt(fraction))
            edges.append(
                optimize.brentq(
                    lambda z: any_crossing(fractions, [*edges, z]) - spent, 1, 6, xtol=1e-6
                )
            )
        case("spendingLevels", [fractions], 2 * stats.norm.sf(edges))

    for p in [0.03, 0.001]:
        stagewise = any_crossing(fractions, [*edges[:2], stats.norm.isf(p / 2)])
        case("stagewiseP", [fractions, 2 * stats.norm.sf(edges), p], stagewise)


def cell_means_fit(y, weights):
    """A weighted sum of cell means by OLS. The last axis of y is the seeds, which are clusters."""
    cell, seed = np.indices((y[..., 0].size, y.shape[-1])).reshape(2, -1)
    known = ~np.isnan(y.ravel())
    fit = sm.OLS(y.ravel()[known], np.eye(cell.max() + 1)[cell[known]]).fit(
        cov_type="cluster", cov_kwds={"groups": seed[known]}, use_t=True
    )
    test = fit.t_test(np.ravel(weights))
    low, high = test.conf_int()[0]
    return {"estimate": test.effect[0], "low": low, "high": high, "p": float(test.pvalue)}


def pooled_effects():
    # By treatment, wording and seed. The third wording has lost 10 of its 30 pairs.
    y = rng.normal(np.reshape([0, 1, 2, 0.2, 1.2, 2.8], (2, 3, 1)), 1, (2, 3, 30))
    y = (y + rng.normal(0, 1, 30)).round(3)
    y[:, 2, :10] = np.nan
    values = np.where(np.isnan(y), None, y)
    case("mainEffect", [values], cell_means_fit(y, np.outer([-1, 1], [1 / 3] * 3)))

    # By dose, model and seed.
    doses = np.array([0, 1, 2, 5, 10])
    y = (rng.normal(0.05 * doses[:, None, None], 1, (5, 2, 30)) + rng.normal(0, 1, 30)).round(3)
    dose, model, seed = np.indices(y.shape).reshape(3, -1)
    fit = sm.OLS(y.ravel(), np.column_stack([doses[dose], np.eye(2)[model]])).fit(
        cov_type="cluster", cov_kwds={"groups": seed}, use_t=True
    )
    low, high = fit.conf_int()[0]
    slope = {"estimate": fit.params[0], "low": low, "high": high, "p": fit.pvalues[0]}
    case("trend", [doses, y], slope)


def ratings():
    # By first player, second player and seed, with a tenth of the games drawn.
    strengths, seeds = np.array([0.8, 0, -0.3, -0.5]), 20
    first, second, seed = np.indices((4, 4, seeds)).reshape(3, -1)
    chance = 1 / (1 + np.exp(strengths[second] - strengths[first] - 0.4))
    won = np.where(rng.random(chance.size) < 0.1, 0.5, rng.random(chance.size) < chance)

    coding = np.vstack([np.eye(3), -np.ones(3)])
    model = sm.GLM(won, sm.add_constant(coding[first] - coding[second]), sm.families.Binomial())
    plain = model.fit(tol=1e-13)
    robust = model.fit(
        tol=1e-13, cov_type="cluster", cov_kwds={"groups": seed, "use_correction": False}
    )
    players = np.column_stack([np.zeros(4), coding])
    errors = np.maximum(
        plain.t_test(players).sd, robust.t_test(players).sd * np.sqrt(seeds / (seeds - 1))
    )
    elo = 400 / np.log(10)
    rating = 1000 + elo * players @ plain.params
    reach = elo * errors * stats.t.ppf(0.975, seeds - 1)
    rows = [
        {"rating": it, "low": it - by, "high": it + by}
        for it, by in zip(rating, reach, strict=True)
    ]
    case("ratings", [won.reshape(4, 4, seeds)], rows)


for add in [
    distributions,
    correlations,
    rank_tests,
    paired_tests,
    classification,
    regressions,
    permutations,
    bootstraps,
    contrasts,
    power,
    looks,
    pooled_effects,
    ratings,
]:
    add()

versions = {library.__name__: library.__version__ for library in [scipy, statsmodels, sklearn]}
OUTPUT.write_text(
    json.dumps(
        {"versions": versions, "cases": cases},
        default=lambda value: value.tolist(),
        allow_nan=False,
    )
)
