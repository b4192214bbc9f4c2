import { printable } from '@tailrace/errors';

const CLEAR_LINE = '\r\x1b[K';

/** The last line of the terminal on standard error, which is drawn again and again, and gives way to all other output. */
class StatusLine {
  #isDrawn = false;
  #isRetired = false;

  draw(text: string): void {
    if (text === '' || this.#isRetired) {
      this.clear();
      return;
    }
    // A line that wrapped could not be cleared.
    process.stderr.write(CLEAR_LINE + printable(text).slice(0, (process.stderr.columns || Infinity) - 1));
    this.#isDrawn = true;
  }

  clear(): void {
    if (this.#isDrawn) process.stderr.write(CLEAR_LINE);
    this.#isDrawn = false;
  }

  /** For good, since another program may be using the terminal. */
  retire(): void {
    this.clear();
    this.#isRetired = true;
  }
}

export const statusLine = new StatusLine();
