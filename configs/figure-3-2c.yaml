# Anderson's Figure 3.2(c): well-separated means, sparse multipath (synthetic).
extends: figure-3-2a
channel: k-sparse
