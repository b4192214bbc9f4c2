import { Buffer } from 'node:buffer';

export const MAX_SCRATCH_TEXT_LENGTH = 16 * 1024;
const MAX_BYTES_PER_CODE_UNIT = 3;
/** Making a view costs about as much as encoding this much, so views of up to this length are kept. */
const MAX_KEPT_VIEW_BYTES = 1024;

const scratch = Buffer.allocUnsafeSlow(MAX_SCRATCH_TEXT_LENGTH * MAX_BYTES_PER_CODE_UNIT);
const viewsByLength = new Array<Buffer | undefined>(MAX_KEPT_VIEW_BYTES + 1);

/** The text's UTF-8, valid until the next call. To encode once and copy is quicker than to measure and then encode. */
export function encodeToScratch(text: string): Buffer {
  const length = scratch.write(text);
  if (length > MAX_KEPT_VIEW_BYTES) return scratch.subarray(0, length);
  viewsByLength[length] ??= scratch.subarray(0, length);
  return viewsByLength[length];
}
