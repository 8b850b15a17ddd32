/* Keeps out of the static command about 440 kB that it can never run, but that the libraries' own references drag in.
   Each name below is the way in to such a part. One that a library does not have does no harm. */

/* The command stays in the C locale, so it loads no other, translates no message and converts no character set. */
_nl_find_locale = abort; _nl_remove_locale = abort; _nl_find_domain = abort; _nl_load_domain = abort;
__gconv = abort; __gconv_open = abort; __gconv_close = abort; __gconv_create_spec = abort; __gconv_destroy_spec = abort;
__gconv_find_transform = abort; __gconv_close_transform = abort; __gconv_release_step = abort;
__gconv_btwoc_ascii = abort; __gconv_transform_ascii_internal = abort; __gconv_transform_internal_ascii = abort;
__vfwprintf_internal = abort;

/* It loads no shared library, so it needs no search path, and it looks up no host. */
_dl_open = abort; _dl_close = abort; _dl_mcount = abort; __libc_dlopen_mode = abort;
_dl_init_paths = getpagesize; /* which does nothing, harmlessly */
__res_vinit = abort; __res_iclose = abort;

/* It cancels no thread and throws nothing, so it never unwinds its stack. */
_Unwind_Resume = abort; _Unwind_ForcedUnwind = abort; _Unwind_GetCFA = abort; __gcc_personality_v0 = abort;

/* container/compression.c refuses the drafts of zstd's format. */
ZSTDv05_createDCtx = abort; ZSTDv05_freeDCtx = abort; ZSTDv05_getFrameParams = abort;
ZSTDv05_findFrameSizeInfoLegacy = abort; ZSTDv05_decompress_usingDict = abort;
ZBUFFv05_createDCtx = abort; ZBUFFv05_freeDCtx = abort;
ZBUFFv05_decompressInitDictionary = abort; ZBUFFv05_decompressContinue = abort;
ZSTDv06_createDCtx = abort; ZSTDv06_freeDCtx = abort; ZSTDv06_getFrameParams = abort;
ZSTDv06_findFrameSizeInfoLegacy = abort; ZSTDv06_decompress_usingDict = abort;
ZBUFFv06_createDCtx = abort; ZBUFFv06_freeDCtx = abort;
ZBUFFv06_decompressInitDictionary = abort; ZBUFFv06_decompressContinue = abort;
ZSTDv07_createDCtx = abort; ZSTDv07_freeDCtx = abort; ZSTDv07_getFrameParams = abort;
ZSTDv07_findFrameSizeInfoLegacy = abort; ZSTDv07_decompress_usingDict = abort;
ZBUFFv07_createDCtx = abort; ZBUFFv07_freeDCtx = abort;
ZBUFFv07_decompressInitDictionary = abort; ZBUFFv07_decompressContinue = abort;

SECTIONS {
  /* The unwinder's tables, and the functions with which a leak checker empties the C library. */
  /DISCARD/ : { EXCLUDE_FILE(*crtbegin* *crtend*) *(.eh_frame) *(.gcc_except_table* __libc_subfreeres) }
} INSERT AFTER .text;
