from jdc_cli.channels.settings import NoiseSettings


class WhiteNoiseSettings(NoiseSettings):
    """Gaussian noise with the same power at every frequency."""

    kind = "white"
    implementation = "jdc_cli.channels.noise:WhiteNoise"
