/* Keeps out of the static command half a megabyte that it can never run, but that the libraries drag in.
   Each name below is the way in to such a part. command.cmake says which versions of glibc this is known to suit. */

/* The command stays in the C locale, so it loads no other and converts no character set. */
_nl_find_locale = abort; _nl_remove_locale = abort; _nl_unload_locale = abort; _nl_archive_subfreeres = abort;
_nl_find_domain = abort; __gconv_find_transform = abort; __gconv_close_transform = abort; __gconv_release_step = abort;
__gconv_btwoc_ascii = abort; __gconv_transform_ascii_internal = abort; __gconv_transform_internal_ascii = abort;

/* It has no wide characters, and prints no %a. */
__vfwprintf_internal = abort; __printf_fphex = abort; __wcscat = abort; __wcslen = abort; __wcsnlen = abort;
__wmemchr = abort; wmemchr = abort; __wmemcmp = abort; wmemcmp = abort;
__mbsrtowcs = abort; __mbsrtowcs_l = abort; __wcsrtombs = abort; __wcrtomb = abort;
_IO_wfile_jumps = 0; _IO_wfile_jumps_mmap = 0; _IO_wfile_jumps_maybe_mmap = 0;
_IO_wdo_write = abort; _IO_wsetb = abort; _IO_free_wbackup_area = abort; __woverflow = abort;

/* See src/cli/small_libc.c. */
__strncasecmp_l = small_strncasecmp; strcat = small_strcat; strncpy = small_strncpy;
strcpy = small_strcpy; stpcpy = small_stpcpy; __stpcpy = small_stpcpy; strncmp = small_strncmp;
__dcgettext = small_dcgettext; dcgettext = small_dcgettext;

/* It loads no shared library, so it needs no search path, and it looks up no host. */
_dl_open = abort; _dl_close = abort; _dl_mcount = abort;
__libc_dlopen_mode = abort; __libc_dlsym = abort; __libc_dlclose = abort;
_dl_runtime_resolve_fxsave = abort; _dl_runtime_resolve_xsave = abort; _dl_runtime_resolve_xsavec = abort;
_dl_runtime_profile_sse = abort; _dl_runtime_profile_avx = abort; _dl_runtime_profile_avx512 = abort;
_dl_init_paths = getpagesize; /* which does nothing, harmlessly */
__res_vinit = abort; __res_iclose = abort;

/* It cancels no thread and throws nothing, so it never unwinds its stack. */
_Unwind_Resume = abort; _Unwind_ForcedUnwind = abort; _Unwind_GetCFA = abort; __gcc_personality_v0 = abort;

/* It reads no gzip stream, and src/container/compression.c refuses the drafts of zstd's format. */
crc32 = abort;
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
