/**
 * Of each kind of file in a data directory. One rises with any change that an earlier release would misread or ignore,
 * and `identity` rises with it, so that such a release refuses the directory before it opens any shard.
 */
export const FORMAT_VERSIONS = {
  identity: 1,
  checkpoint: 1,
  journal: 1,
  index: 1,
  aborts: 1,
  scrub: 1,
} as const;
