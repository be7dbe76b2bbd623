"""The process that opens another library's file and converts it. Arguments: kind, file, folder, options as JSON.

It leaves an archive in the folder, or a message for the user. Anything else means that the file was damaged.
"""

import json
import sys
from pathlib import Path
from typing import Any

from ...data.errors import InputError, quoted
from .sandbox import CONVERTED, REFUSAL

# Beyond the estimators, arrays and plain values that skops itself trusts.
TRUSTED_TYPES = frozenset(
    [
        "builtins.bytearray",
        "builtins.object",
        "collections.OrderedDict",
        "collections.defaultdict",
        "imblearn.over_sampling._random_over_sampler.RandomOverSampler",
        "imblearn.over_sampling._smote.base.SMOTE",
        "imblearn.pipeline.Pipeline",
        "imblearn.under_sampling._prototype_selection._random_under_sampler.RandomUnderSampler",
        "lightgbm.basic.Booster",
        "lightgbm.sklearn.LGBMClassifier",
        "numpy.dtype",
        "numpy.number",
        "scipy._lib.array_api_compat.numpy._aliases.asarray",
        "scipy.interpolate._bsplines.BSpline",
        "scipy.stats._continuous_distns.reciprocal_gen",
        "scipy.stats._continuous_distns.uniform_gen",
        "scipy.stats._discrete_distns.randint_gen",
        "scipy.stats._distn_infrastructure.rv_continuous_frozen",
        "scipy.stats._distn_infrastructure.rv_discrete_frozen",
        "sklearn._loss._loss.CyExponentialLoss",
        "sklearn._loss._loss.CyHalfBinomialLoss",
        "sklearn._loss.link.HalfLogitLink",
        "sklearn._loss.link.IdentityLink",
        "sklearn._loss.link.Interval",
        "sklearn._loss.link.LogitLink",
        "sklearn._loss.loss.ExponentialLoss",
        "sklearn._loss.loss.HalfBinomialLoss",
        "sklearn.calibration._CalibratedClassifier",
        "sklearn.calibration._SigmoidCalibration",
        "sklearn.compose._column_transformer._RemainderColsList",
        "sklearn.compose._column_transformer.make_column_selector",
        "sklearn.ensemble._hist_gradient_boosting.binning._BinMapper",
        "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
        "sklearn.feature_selection._univariate_selection.f_classif",
        "sklearn.feature_selection._mutual_info.mutual_info_classif",
        "sklearn.feature_selection._univariate_selection.chi2",
        "sklearn.metrics._classification.accuracy_score",
        "sklearn.metrics._classification.balanced_accuracy_score",
        "sklearn.metrics._classification.brier_score_loss",
        "sklearn.metrics._classification.f1_score",
        "sklearn.metrics._classification.log_loss",
        "sklearn.metrics._classification.precision_score",
        "sklearn.metrics._classification.recall_score",
        "sklearn.metrics._dist_metrics.EuclideanDistance64",
        "sklearn.metrics._ranking.average_precision_score",
        "sklearn.metrics._ranking.roc_auc_score",
        "sklearn.metrics._scorer._PassthroughScorer",
        "sklearn.metrics._scorer._Scorer",
        "sklearn.model_selection._split.GroupKFold",
        "sklearn.model_selection._split.KFold",
        "sklearn.model_selection._split.RepeatedKFold",
        "sklearn.model_selection._split.RepeatedStratifiedKFold",
        "sklearn.model_selection._split.ShuffleSplit",
        "sklearn.model_selection._split.StratifiedGroupKFold",
        "sklearn.model_selection._split.StratifiedKFold",
        "sklearn.model_selection._split.StratifiedShuffleSplit",
        "sklearn.neighbors._kd_tree.KDTree",
        "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
        "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
        "sklearn.tree._tree.Tree",
        "sklearn.utils._bunch.Bunch",
        "sksurv.ensemble.boosting.ComponentwiseGradientBoostingSurvivalAnalysis",
        "sksurv.ensemble.boosting.GradientBoostingSurvivalAnalysis",
        "sksurv.ensemble.boosting._ComponentwiseLeastSquares",
        "sksurv.ensemble.forest.ExtraSurvivalTrees",
        "sksurv.ensemble.forest.RandomSurvivalForest",
        "sksurv.ensemble.survival_loss.CoxPH",
        "sksurv.functions.StepFunction",
        "sksurv.linear_model.coxnet.CoxnetSurvivalAnalysis",
        "sksurv.linear_model.coxph.BreslowEstimator",
        "sksurv.linear_model.coxph.CoxPHSurvivalAnalysis",
        "sksurv.tree.tree.ExtraSurvivalTree",
        "sksurv.tree.tree.SurvivalTree",
        "xgboost.core.Booster",
        "xgboost.sklearn.XGBClassifier",
        "xgboost.sklearn.XGBRFClassifier",
        "xgboost.sklearn.XGBRegressor",
    ]
)


def open_fitted(kind: str, path: Path) -> Any:
    if kind == "xgboost":
        import xgboost

        return xgboost.Booster(model_file=bytearray(path.read_bytes()))
    if kind == "lightgbm":
        import lightgbm

        return lightgbm.Booster(model_str=path.read_text(encoding="utf-8"))
    import skops.io

    asked = skops.io.get_untrusted_types(file=path)
    if others := sorted(set(asked) - TRUSTED_TYPES):
        raise InputError(
            f"It holds {quoted(others, 4)}, which CohortLens does not load. Convert the model in Python with "
            "cohortlens.export_model, or give its predictions as a column with --risk."
        )
    return skops.io.load(path, trusted=asked)


def main(kind: str, file: str, folder: str, options: str) -> None:
    from .fitted import as_model

    try:
        as_model(open_fitted(kind, Path(file)), **json.loads(options)).write(Path(folder, CONVERTED))
    except InputError as error:
        Path(folder, REFUSAL).write_text(str(error), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
