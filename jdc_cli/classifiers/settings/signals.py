"""Anderson's classifiers of chapters 2, 3 and 7."""

from typing import Literal

from pydantic import Field, PositiveFloat, PositiveInt

from jdc_cli.classifiers.settings import ClassifierSettings, TunedSettings
from jdc_cli.classifiers.settings.anderson import LOCAL_NEIGHBOURS, Count, MomentSettings, RbfSettings
from jdc_cli.kinds import OneOrMore

Penalty = PositiveFloat | Literal["noise"]

STARTS = 3
PRIOR_SIGNALS = (2.0, 8.0, 32.0)


class MatchedFilterSettings(MomentSettings):
    """The largest correlation with a class's mean signal, ignoring multipath (Anderson 3.3)."""

    kind = "matched-filter"
    implementation = "jdc_cli.classifiers.blind:MatchedFilter"
    domains = ("samples",)


class CabrelliSettings(MomentSettings):
    """Wiener denoising, blind deconvolution by the D-norm, then the matched filter (Anderson 1.2.1, 3.3)."""

    kind = "cabrelli"
    implementation = "jdc_cli.classifiers.blind:Cabrelli"
    domains = ("samples",)


class DNorm1NNSettings(ClassifierSettings):
    """The training signal that explains the received one by the most impulsive channel (Anderson 2.1)."""

    kind = "d-norm-1nn"
    implementation = "jdc_cli.classifiers.blind:DNorm1NN"
    domains = ("samples",)


class JointMAPSettings(MomentSettings, TunedSettings):
    """The most probable signal, channel and class together (Anderson 3.1)."""

    kind = "joint-map"
    implementation = "jdc_cli.classifiers.joint_map:JointMAP"
    domains = ("samples",)

    penalty: OneOrMore[Penalty] = Field(
        ("noise",),
        description="Weight of the priors: the `noise` variance, or a number times the signals' power (3.4).",
    )
    starts: PositiveInt = Field(STARTS, description="Starting points: the class's mean, then mixtures of its signals.")


class VirtualSupportVectorSVMSettings(RbfSettings):
    """RBF SVM on a clean SVM's support vectors through every example channel (Anderson 2.2.1)."""

    kind = "virtual-sv-svm"
    implementation = "jdc_cli.classifiers.virtual:VirtualSupportVectorSVM"


class RobustLocalQDASettings(TunedSettings):
    """Local QDA on the density of deconvolutions by the mean channel (Anderson 7.3.1)."""

    kind = "robust-local-qda"
    implementation = "jdc_cli.classifiers.x_space:RobustLocalQDA"

    neighbours: OneOrMore[Count] = Field(LOCAL_NEIGHBOURS, description="Neighbours from each class, or `all`.")


class RobustLocalBDASettings(RobustLocalQDASettings):
    """Robust local QDA with a conjugate prior on each local Gaussian (Anderson 7.3.1)."""

    kind = "robust-local-bda"
    implementation = "jdc_cli.classifiers.x_space:RobustLocalBDA"

    prior_signals: OneOrMore[PositiveFloat] = Field(PRIOR_SIGNALS, description="How many signals the prior is worth.")


class ExpectedDiscriminantSVMSettings(RbfSettings):
    """Clean RBF SVM, averaged over the density of deconvolutions by the mean channel (Anderson 7.3.1)."""

    kind = "expected-discriminant-svm"
    implementation = "jdc_cli.classifiers.x_space:ExpectedDiscriminantSVM"
