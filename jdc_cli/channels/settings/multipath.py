from pydantic import Field, NonNegativeFloat, PositiveInt

from jdc_cli.channels.settings import ChannelSettings


class DecayingSettings(ChannelSettings):
    taps: int = Field(100, ge=4, le=10**6, description="Length of a response, in samples.")
    decay: NonNegativeFloat = Field(0.024, description="Amplitudes fall as exp(−decay × delay in samples).")


class LaplacianSettings(DecayingSettings):
    """Simulated: three fixed arrivals, plus independent Laplacian taps that decay (Anderson 3.3.1)."""

    kind = "laplacian"
    implementation = "jdc_cli.channels.multipath:Laplacian"

    scale: NonNegativeFloat = Field(0.2, description="The Laplacian scale of the first tap.")


class KSparseSettings(DecayingSettings):
    """Simulated: a few arrivals at random delays, with random signs and so a mean of zero (Anderson 3.3.2)."""

    kind = "k-sparse"
    implementation = "jdc_cli.channels.multipath:KSparse"

    arrivals: PositiveInt = Field(15, description="How many arrivals. Those that share a delay add up.")
