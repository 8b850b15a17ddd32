#include "container/bundle.h"
#include "container/elf_file.h"
#include "gfxmc/binary.h"

gfxmc_file_kind gfxmc_identify(const gfxmc_input *file) {
    return is_gpu_elf(file)   ? GFXMC_FILE_GPU_ELF
           : is_elf(file)     ? GFXMC_FILE_HOST_ELF
           : is_archive(file) ? GFXMC_FILE_ARCHIVE
           : is_bundle(file)  ? GFXMC_FILE_BUNDLE
                              : GFXMC_FILE_OTHER;
}
