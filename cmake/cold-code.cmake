# A release build optimises for speed at any size, but not in the files where that buys nothing.
# Under callgrind, none of these choices adds more than about 0.5% to any job's instructions.

function(gfxmc_optimise level)
  list(TRANSFORM ARGN REPLACE ".+" "src/\\0.c" OUTPUT_VARIABLE patterns)
  file(GLOB sources ${patterns})
  set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:${level}>)
endfunction()

gfxmc_optimise(-O2
  asm/amdgpu_* asm/assemble asm/dwarf_lines asm/names asm/object asm/section_directives check/flow check/live
  container/elf_writer container/kernels container/metadata_* core/counters dis/source* link/link link/pieces
  link/relocate)
gfxmc_optimise(-Os
  asm/amdgpu_kernel_code asm/diagnostic asm/dwarf_frames asm/dwarf_source asm/layout asm/predefined
  check/allocation check/check check/checker check/findings check/graph check/rulebook
  cli/* container/bundle container/walk
  core/buffer_format core/constants core/describe* core/exact core/image core/message core/quirks core/selectors
  core/swizzle core/target core/wording dis/listing_labels dis/listing_tables dis/source dis/source_blocks dis/source_choice dis/source_colour
  dis/source_references dis/source_sections info/* link/collect link/layout link/sections lower/* reference/*
  support/format_diagnostic support/json)
