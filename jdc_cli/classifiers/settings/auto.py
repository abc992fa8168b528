from jdc_cli.classifiers.settings import PriorSettings, View


class LogMelSVMSettings(PriorSettings):
    """Today's practice: channel augmentation, statistics of log-mel bands or MFCCs, and an RBF SVM."""

    kind = "log-mel-svm"
    implementation = "jdc_cli.classifiers.log_mel_svm:LogMelSVM"

    def view(self) -> View:
        return "waveforms"
