/* Preloaded, it hides PRRTE's last framework behind one that has none of the expected fields. */
void *prte_filem_base_framework[64];
