/* A shape is one byte for one character, as KeywordFilter's prefilter sees it. The top three bits
 * are its group. Letters and digits also differ in the other five, though not all of them do. */
#ifndef WG_SHAPES_H
#define WG_SHAPES_H

enum {
    WG_GROUP_MASK = 0xE0,
    WG_UNSPACED = 0x00, /* any letter of a script that needs no spaces */

    WG_NO_LETTER_GROUP = 0x20,
    WG_BARRIER = 0x20, /* ends a word, and is never a gap between spaced letters */
    WG_FRAGMENT = 0x21, /* not one whole glyph: a mark, an invisible character, a ligature */
    WG_ATTACHED = 0x22, /* a mark or an invisible character, if no entry could need it */
    WG_GAP_MASK = 0xF0,
    WG_GAP = 0x30, /* this and the next five end a word, and may be a gap */
    WG_RARE_GAP = 0x31, /* the scanner does not take it for a boundary */
    WG_EMPHASIS = 0x32,
    WG_STAND_IN = 0x33,
    WG_OPERATOR = 0x34, /* + and |, which stand in only where there are letters */
    WG_EXCLAMATION = 0x35,

    WG_WORD_BITS = 0xC0,
    WG_LATIN_GROUP = 0x40,
    WG_CAPITAL_I = 0x5F,
    WG_CYRILLIC_GROUP = 0x60,
    WG_GREEK_GROUP = 0x80,
    WG_LETTER_GROUP = 0xA0,
    WG_UNUSED_LETTER = 0xBF, /* no entry has it, and it looks like nothing */
    WG_DIGIT_GROUP = 0xC0
};

#endif
