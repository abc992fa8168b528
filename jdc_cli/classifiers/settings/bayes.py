from jdc_cli.classifiers.settings import PriorSettings


class JointBayesSettings(PriorSettings):
    """The exact law of a band's energy, averaged over the training signals and a fitted distribution of channels."""

    kind = "joint-bayes"
    implementation = "jdc_cli.classifiers.joint_bayes:JointBayes"
    domains = ("energies",)

    def bytes_needed(self, signals: int, examples: int, features: int) -> int:
        return features * (32 * signals * examples + 1000 * signals + 1_000_000)


class CeilingSettings(PriorSettings):
    """The best possible on one or two subbands of simulated data: Bayes' rule from the true generators."""

    kind = "ceiling"
    implementation = "jdc_cli.classifiers.ceiling:Ceiling"
    domains = ("energies",)
    is_limit = True

    def oracle_facts(self) -> tuple[str, ...]:
        return ("generators",)
