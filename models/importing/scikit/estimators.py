"""The last step of a scikit-learn pipeline: a classifier, or a scikit-survival model."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...parts.combining import Prepared
from ...parts.estimators import Hazards, Linear, Logistic
from ...parts.features import Activation, Projection
from ...parts.part import Estimator, Step
from ...parts.steps import Chain, Scale
from ..source import Source, unsupported
from .trees import boosted_margin, forest_probability, histogram_margin, survival_forest


def _logistic(fitted: Any) -> Estimator:
    if getattr(fitted, "loss", "log_loss") != "log_loss":
        raise unsupported("a linear classifier that gives no logistic probability")
    return Logistic(inner=Linear(coefficients=np.ravel(fitted.coef_), intercept=np.ravel(fitted.intercept_)[0]))


def _network(fitted: Any) -> Estimator:
    layers: list[Step] = []
    for weights, biases in zip(fitted.coefs_[:-1], fitted.intercepts_, strict=False):
        shift = Scale(centre=-biases, scale=np.ones(len(biases)))
        layers += [Projection(weights=weights.T), shift, Activation(name=fitted.activation)]
    output = Linear(coefficients=fitted.coefs_[-1][:, 0], intercept=fitted.intercepts_[-1][0])
    return Logistic(inner=Prepared(step=Chain(steps=tuple(layers)), inner=output))


def _hazards(score: Estimator, breslow: Any) -> Estimator:
    if breslow is None:
        return Hazards(inner=score)
    curve = breslow.cum_baseline_hazard_
    return Hazards(inner=score, times=curve.x.astype(float), cumulative_hazard=curve.y, between_times=True)


def _coxnet(fitted: Any) -> Estimator:
    """At the last, smallest penalty, as its own `predict` has it."""
    score = Linear(coefficients=fitted.coef_[:, -1], intercept=-fitted.offset_[-1])
    return _hazards(score, fitted._baseline_models[-1] if fitted._baseline_models else None)


def _boosted_cox(fitted: Any) -> Estimator:
    if fitted.loss != "coxph":
        raise unsupported("survival boosting with a loss other than 'coxph'")
    if hasattr(fitted, "coef_"):
        return _hazards(Linear(coefficients=fitted.coef_[1:], intercept=fitted.coef_[0]), fitted._baseline_model)
    return _hazards(boosted_margin(fitted), fitted._baseline_model)


def _boosted_classifier(fitted: Any) -> Estimator:
    return Logistic(inner=boosted_margin(fitted, 2.0 if fitted.loss == "exponential" else 1.0))


# By class name: how to convert it, what to call it, and whether it takes missing values.
_KINDS: dict[str, tuple[Callable[[Any], Estimator], str, bool]] = {
    "LogisticRegression": (_logistic, "a logistic model", False),
    "LogisticRegressionCV": (_logistic, "a logistic model", False),
    "SGDClassifier": (_logistic, "a logistic model", False),
    "LinearDiscriminantAnalysis": (_logistic, "a linear discriminant", False),
    "MLPClassifier": (_network, "a neural network", False),
    "DecisionTreeClassifier": (forest_probability, "a decision tree", True),
    "RandomForestClassifier": (forest_probability, "a random forest", True),
    "ExtraTreesClassifier": (forest_probability, "a forest of extremely randomised trees", True),
    "GradientBoostingClassifier": (_boosted_classifier, "a gradient boosting model", False),
    "HistGradientBoostingClassifier": (
        lambda f: Logistic(inner=histogram_margin(f)),
        "a gradient boosting model",
        True,
    ),
    "CoxPHSurvivalAnalysis": (
        lambda f: _hazards(Linear(coefficients=f.coef_), f._baseline_model),
        "a Cox model",
        False,
    ),
    "CoxnetSurvivalAnalysis": (_coxnet, "a penalised Cox model", False),
    "GradientBoostingSurvivalAnalysis": (_boosted_cox, "a boosted Cox model", False),
    "ComponentwiseGradientBoostingSurvivalAnalysis": (_boosted_cox, "a boosted Cox model", False),
    "SurvivalTree": (survival_forest, "a survival tree", True),
    "RandomSurvivalForest": (survival_forest, "a random survival forest", True),
    "ExtraSurvivalTrees": (survival_forest, "a survival forest of extremely randomised trees", False),
}


def scikit_source(fitted: Any) -> Source:
    if (kind := type(fitted).__name__) not in _KINDS:
        raise unsupported(f"a {kind}")
    convert, learner, takes_gaps = _KINDS[kind]
    predict = (lambda x: fitted.predict_proba(x)[:, 1]) if hasattr(fitted, "classes_") else fitted.predict
    return Source(convert(fitted), learner, predict, takes_gaps=takes_gaps)
