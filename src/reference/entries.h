/* The reference's entry for one instruction, processor or feature. */
#ifndef GFXMC_REFERENCE_ENTRIES_H
#define GFXMC_REFERENCE_ENTRIES_H

#include "reference/page.h"

/* With a target, only the forms that it has. */
void describe_mnemonic(Page *page, const Mnemonic *mnemonic, const gfxmc_target *target);

/* The same in brief: JSON, or a row of SUMMARY_WIDTH cells. */
enum { SUMMARY_WIDTH = 3 };
void summarise_mnemonic(Page *page, const Mnemonic *mnemonic, const gfxmc_target *target, Phrases *cells);

/* Whether every form of the mnemonic in some generation needs the feature. */
bool needs_feature(const Mnemonic *mnemonic, Feature feature);

#endif
