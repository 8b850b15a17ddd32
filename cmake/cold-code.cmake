# A release build optimises for speed at any size, but not in the files where that buys nothing.
# Under callgrind, none of these choices costs more than about 0.3% of any job's instructions.

function(gfxmc_optimise level)
  list(TRANSFORM ARGN REPLACE ".+" "src/\\0.c" OUTPUT_VARIABLE patterns)
  file(GLOB sources ${patterns})
  set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:${level}>)
endfunction()

gfxmc_optimise(-O2
  asm/amdgpu_* asm/assemble asm/dwarf_lines asm/names asm/object asm/section_directives asm/symbol
  check/flow check/live container/elf_writer container/kernels container/metadata_* core/constants core/counters core/exact
  dis/source* link/link link/pieces link/relocate support/job)
gfxmc_optimise(-Os
  asm/amdgpu_kernel_code asm/conditional asm/diagnostic asm/dwarf_frames asm/dwarf_source asm/layout asm/predefined
  check/allocation check/check check/checker check/findings check/graph check/rulebook
  cli/* container/bundle container/metadata_print container/metadata_rules container/walk
  core/buffer_format core/describe* core/image core/message core/selectors core/swizzle core/wording
  dis/listing dis/listing_labels dis/listing_tables dis/source dis/source_blocks dis/source_choice dis/source_colour
  dis/source_references dis/source_sections info/* link/collect link/dynamic link/inputs link/layout link/sections
  lower/* reference/* support/format_diagnostic support/json)
