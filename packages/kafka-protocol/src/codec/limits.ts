/** Array elements and tagged fields in one decoded message, all counted together. */
export const MAX_MESSAGE_ELEMENTS = 1_000_000;

/** Of a string in UTF-8. Kafka holds compact strings to it too. */
export const MAX_STRING_BYTES = 0x7fff;

/** The most UTF-8 bytes that one UTF-16 unit needs, and so that one malformed byte becomes. */
export const MAX_BYTES_PER_CHARACTER = 3;
