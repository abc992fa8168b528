from jdc_cli.features.settings import FeatureSettings


class SamplesSettings(FeatureSettings):
    """The samples of a short signal, or the pixels of a small image, as they are (Anderson 1.2.3)."""

    kind = "samples"
    implementation = "jdc_cli.features.samples:Samples"
    domain = "samples"
