/* The frame of a trailer, in 64-bit words; docs/format.md specifies it.
 *
 *   head:   magic and version, contents, bytes of the index, bytes of the missing runs
 *   the index, then the missing runs, then one word of checksum, each only if present
 *   footer: bits of the stream, tie to its field and mode, bytes of the trailer, end magic */
#ifndef ZEST_CODEC_TRAILER_LAYOUT_H
#define ZEST_CODEC_TRAILER_LAYOUT_H

#include "codec/inline.h"
#include "zest.h"

#define ZEST_TRAILER_MAGIC 0x000172747473657aULL     /* "zesttr", then version 1 in 16 bits */
#define ZEST_TRAILER_END_MAGIC 0x646e652d7473657aULL /* "zest-end" */

enum {
  ZEST_TRAILER_NAME_BYTES = 6,
  /* Fewer bytes of the magic than this, after a stream that promises nothing, may be chance. */
  ZEST_CONVINCING_BYTES = 4
};

enum {
  ZEST_HEAD_MAGIC,
  ZEST_HEAD_CONTENTS,
  ZEST_HEAD_INDEX_BYTES,
  ZEST_HEAD_MISSING_BYTES,
  ZEST_HEAD_WORDS
};

enum {
  ZEST_FOOTER_STREAM_BITS,
  ZEST_FOOTER_TIE,
  ZEST_FOOTER_TRAILER_BYTES,
  ZEST_FOOTER_MAGIC,
  ZEST_FOOTER_WORDS
};

/* A checksum adds its zest_checksum times ZEST_CONTENTS_CHECKSUM. */
enum {
  ZEST_CONTENTS_INDEX = 1,
  ZEST_CONTENTS_MISSING = 2,
  ZEST_CONTENTS_CHECKSUM = 4,
  ZEST_CONTENTS_KNOWN = 15
};

/* The parallel checksum hashes leaves of this size, each by itself. */
enum { ZEST_LEAF_BYTES = 4096 };

/* Contents that claim both kinds get one, and so differ from those of the frame that is due. */
ZEST_INLINE zest_checksum zest_checksum_in(uint64_t contents) {
  return (zest_checksum)zest_min(contents / ZEST_CONTENTS_CHECKSUM % 4, ZEST_CHECKSUM_PARALLEL);
}

/* Sizes that pass are whole words, and can be added up. */
ZEST_INLINE bool zest_are_section_sizes(uint64_t index_bytes, uint64_t missing_bytes) {
  uint64_t either = index_bytes | missing_bytes;
  return either % 8 == 0 && either >> 62 == 0;
}

typedef struct zest_trailer_frame {
  uint64_t head[ZEST_HEAD_WORDS];
  uint64_t footer[ZEST_FOOTER_WORDS];
} zest_trailer_frame;

ZEST_INLINE zest_trailer_frame zest_make_trailer_frame(uint64_t stream_bits, uint64_t tie,
                                                       uint64_t index_bytes, uint64_t missing_bytes,
                                                       zest_checksum checksum) {
  zest_trailer_frame frame;
  frame.head[ZEST_HEAD_MAGIC] = ZEST_TRAILER_MAGIC;
  frame.head[ZEST_HEAD_CONTENTS] = (index_bytes ? ZEST_CONTENTS_INDEX : 0) |
                                   (missing_bytes ? ZEST_CONTENTS_MISSING : 0) |
                                   (unsigned)checksum * ZEST_CONTENTS_CHECKSUM;
  frame.head[ZEST_HEAD_INDEX_BYTES] = index_bytes;
  frame.head[ZEST_HEAD_MISSING_BYTES] = missing_bytes;
  frame.footer[ZEST_FOOTER_STREAM_BITS] = stream_bits;
  frame.footer[ZEST_FOOTER_TIE] = tie;
  frame.footer[ZEST_FOOTER_TRAILER_BYTES] =
      sizeof frame + index_bytes + missing_bytes + (checksum ? 8 : 0);
  frame.footer[ZEST_FOOTER_MAGIC] = ZEST_TRAILER_END_MAGIC;
  return frame;
}

#endif
