/* The static libelf of elfutils 0.192 calls these two and lacks them. They look after what elf_getdata_rawchunk
 * caches, which gfxmc never calls, so they have nothing to do. */

__attribute__((weak)) void eu_search_tree_init(void *tree) {
    (void)tree;
}

__attribute__((weak)) void eu_search_tree_fini(void *tree, void (*free_node)(void *)) {
    (void)tree, (void)free_node;
}
