from jdc_cli.classifiers.settings import PriorSettings, View


class AutoSettings(PriorSettings):
    """The most accurate classifier of sound that jdc has, with nothing to set and calibrated probabilities."""

    kind = "auto"
    implementation = "jdc_cli.classifiers.auto.classifier:Auto"

    def view(self) -> View:
        return "waveforms"


class LogMelSVMSettings(PriorSettings):
    """Today's practice: channel augmentation, statistics of log-mel bands or MFCCs, and an RBF SVM."""

    kind = "log-mel-svm"
    implementation = "jdc_cli.classifiers.log_mel_svm:LogMelSVM"

    def view(self) -> View:
        return "waveforms"
