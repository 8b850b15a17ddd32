# What `cmake --install` copies.

install(TARGETS gfxmc-core)
