"""Anderson's classifiers of chapters 4 to 6, with the grids of section 6.1."""

from typing import Any, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from jdc_cli.classifiers.settings import ClassifierSettings, PriorSettings, TunedSettings, View
from jdc_cli.kinds import OneOrMore

Count = PositiveInt | Literal["all"]
Covariance = Literal["full", "diagonal"]
Scaling = Literal["unscaled", "full", "normalized"]

BETAS = tuple(step / 4 for step in range(-6, 11))
PENALTIES = (1.0, 10.0, 100.0, 1000.0, 10000.0)
LOCAL_NEIGHBOURS: tuple[Count, ...] = (5, 9, 17, 33, "all")
VIRTUAL_NEIGHBOURS: tuple[Count, ...] = (1, 3, 5, 9, 17, 33, "all")
COVARIANCES: tuple[Covariance, ...] = ("full", "diagonal")


class MomentSettings(ClassifierSettings):
    true_statistics: bool = Field(
        False, description="An oracle: take the simulation's own moments of classes and channel, not estimates."
    )

    def oracle_facts(self) -> tuple[str, ...]:
        return ("statistics",) if self.true_statistics else ()

    def build(self) -> Any:
        return self.load()(**{key: value for key, value in self if key not in ("label", "true_statistics")})


class JointQDASettings(MomentSettings, PriorSettings):
    """One Gaussian per class, propagated through the random channel (Anderson 3.2, 4.1)."""

    kind = "joint-qda"
    implementation = "jdc_cli.classifiers.qda:JointQDA"


class LocalJointQDASettings(TunedSettings):
    """Joint QDA on each class's expected nearest neighbours (Anderson 4.2)."""

    kind = "local-joint-qda"
    implementation = "jdc_cli.classifiers.qda:LocalJointQDA"

    neighbours: OneOrMore[Count] = Field(LOCAL_NEIGHBOURS, description="Neighbours from each class, or `all`.")
    covariance: OneOrMore[Covariance] = Field(COVARIANCES, description="Their covariance: `full` or `diagonal`.")

    def bytes_needed(self, signals: int, examples: int, features: int) -> int:
        return 8 * (self.folds + 2) * signals * features**2


class RbfSettings(TunedSettings):
    beta: OneOrMore[float] = Field(
        BETAS, description="Kernel variance, on a log scale from the least (0) to the greatest (1) squared distance."
    )
    C: OneOrMore[PositiveFloat] = Field(PENALTIES, description="Penalty on margin errors.")

    def bytes_needed(self, signals: int, examples: int, features: int) -> int:
        return 8 * 2 * signals**2


class ChannelKernelSettings(RbfSettings):
    scaling: Scaling = Field(
        "unscaled", description="The Gaussian factor: `unscaled` drops it; `full` and `normalized` are definite."
    )

    def bytes_needed(self, signals: int, examples: int, features: int) -> int:
        """Kernel matrices, and each signal's covariance in the folds of a search."""
        return 8 * (4 * signals**2 + (self.folds + 4) * signals * features**2)


class ExpectedSVMSettings(ChannelKernelSettings):
    """SVM whose RBF kernel is averaged over channel and noise (Anderson 5.1)."""

    kind = "expected-svm"
    implementation = "jdc_cli.classifiers.kernel_svm:ExpectedSVM"

    dependent: bool = Field(
        False, description="Two training signals cross the same channel and noise (5.1.6). For band energies only."
    )

    def view(self) -> View:
        return "bins" if self.dependent else "features"


class ExpectedSVMCleanSettings(ChannelKernelSettings):
    """SVM trained clean, then given the expected test kernel and a new bias (Anderson 5.2.6)."""

    kind = "expected-svm-clean"
    implementation = "jdc_cli.classifiers.kernel_svm:ExpectedSVMClean"


class ProjectedSVMSettings(ChannelKernelSettings):
    """SVM whose RBF kernel is itself sent through the channel (Anderson 5.2)."""

    kind = "projected-svm"
    implementation = "jdc_cli.classifiers.kernel_svm:ProjectedSVM"


class ProjectedSVMCleanSettings(ChannelKernelSettings):
    """SVM trained clean, then given the projected test kernel and a new bias (Anderson 5.2.6)."""

    kind = "projected-svm-clean"
    implementation = "jdc_cli.classifiers.kernel_svm:ProjectedSVMClean"


class AgnosticSVMSettings(RbfSettings):
    """RBF SVM that ignores the channel (Anderson 6.1)."""

    kind = "agnostic-svm"
    implementation = "jdc_cli.classifiers.kernel_svm:AgnosticSVM"
    remark = "never told the channel's gain"


class VirtualExampleSVMSettings(RbfSettings):
    """RBF SVM on every training signal through every example channel (Anderson 6.1)."""

    kind = "ve-svm"
    implementation = "jdc_cli.classifiers.virtual:VirtualExampleSVM"

    def bytes_needed(self, signals: int, examples: int, features: int) -> int:
        return 8 * 4 * signals * examples * features


class VirtualExampleKNNSettings(TunedSettings):
    """Nearest neighbours among every training signal through every example channel (Anderson 6.1)."""

    kind = "ve-knn"
    implementation = "jdc_cli.classifiers.virtual:VirtualExampleKNN"

    neighbours: OneOrMore[Count] = Field(
        VIRTUAL_NEIGHBOURS, description="Neighbours that vote. `all` is the number of training signals."
    )


class DeconvolvedQDASettings(PriorSettings):
    """QDA after removing the noise and the mean channel (Anderson 4.3)."""

    kind = "deconv-qda"
    implementation = "jdc_cli.classifiers.baselines:DeconvolvedQDA"


class DeconvolvedSVMSettings(PriorSettings):
    """Linear SVM after removing the noise and the mean channel (Anderson 4.3)."""

    kind = "deconv-svm"
    implementation = "jdc_cli.classifiers.baselines:DeconvolvedSVM"


class Deconvolved1NNSettings(PriorSettings):
    """Nearest neighbour after removing the noise and the mean channel (Anderson 4.3)."""

    kind = "deconv-1nn"
    implementation = "jdc_cli.classifiers.baselines:Deconvolved1NN"


class NormalizedSettings(PriorSettings):
    domains = ("energies",)

    def view(self) -> View:
        return "energies-and-total"


class NormalizedQDASettings(NormalizedSettings):
    """QDA after scaling each signal to unit energy (Anderson 4.3)."""

    kind = "norm-qda"
    implementation = "jdc_cli.classifiers.baselines:NormalizedQDA"


class NormalizedSVMSettings(NormalizedSettings):
    """Linear SVM after scaling each signal to unit energy (Anderson 4.3)."""

    kind = "norm-svm"
    implementation = "jdc_cli.classifiers.baselines:NormalizedSVM"


class Normalized1NNSettings(NormalizedSettings):
    """Nearest neighbour after scaling each signal to unit energy (Anderson 4.3)."""

    kind = "norm-1nn"
    implementation = "jdc_cli.classifiers.baselines:Normalized1NN"
