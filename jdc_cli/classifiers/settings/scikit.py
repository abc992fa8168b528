from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from jdc_cli.classifiers.settings import TunedSettings
from jdc_cli.kinds import Untyped


class SklearnSettings(TunedSettings):
    """Any scikit-learn classifier, on standardised features, trained clean or on channel-augmented data."""

    kind = "sklearn"
    implementation = "jdc_cli.classifiers.scikit:SklearnClassifier"

    estimator: str = Field("LogisticRegression", description="A classifier's name, such as `RandomForestClassifier`.")
    params: dict[str, Untyped] = Field(
        {}, description="Its parameters. A list is cross-validated, so wrap a value that is a list in another."
    )
    training: Literal["augmented", "clean"] = Field(
        "augmented", description="`augmented` sends each training signal through each example channel, with noise."
    )
    log: bool = Field(True, description="Take the logarithm of energies first.")

    def check(self, classes: Sequence[str]) -> None:
        super().check(classes)
        self.build().check()
