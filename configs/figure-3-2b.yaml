# Anderson's Figure 3.2(b): close means, Laplacian multipath (synthetic).
extends: figure-3-2a
dataset: {means: close}
