# Anderson's Figure 3.2(d): close means, sparse multipath (synthetic).
extends: figure-3-2b
channel: k-sparse
