import { useMutation } from '@tanstack/react-query';
import { Check, Copy, Download } from 'lucide-react';
import { useId, useMemo, useState } from 'react';
import type { Excerpt } from '../../server/records/views.js';
import { Visible } from '../components/visible.js';
import { formatBytes } from '../format.js';
import { type Contents, contentsOf, type Format, hexDump, hexOf } from './bytes.js';
import { prettyJson } from './pretty-json.js';

const FORMAT_NAMES: Record<Format, string> = { json: 'JSON', text: 'Text', hex: 'Hex' };

/** A key or a value, run together as one line. */
export function Inline({ excerpt }: { excerpt: Excerpt | null }) {
  if (!excerpt?.sizeBytes) return <span className="absent">{excerpt ? 'empty' : 'none'}</span>;
  const { format, bytes, text, isCut } = contentsOf(excerpt);
  return (
    <span className="mono">
      {format === 'hex' && <span className="tag">hex</span>}
      {format === 'hex' ? (
        hexOf(bytes)
      ) : (
        <Visible text={format === 'json' ? text.replace(/\r?\n\s*/g, ' ') : text} />
      )}
      {isCut && '…'}
    </span>
  );
}

interface ViewerProps {
  title: string;
  excerpt: Excerpt;
  downloadHref: string;
}

/** A key or a value in the format that suits it, or in another. */
export function Viewer({ title, excerpt, downloadHref }: ViewerProps) {
  const id = useId();
  const contents = useMemo(() => contentsOf(excerpt), [excerpt]);
  const [format, setFormat] = useState(contents.format);
  const formats: Format[] = contents.format === 'json' ? ['json', 'text', 'hex'] : ['text', 'hex'];
  const body = useMemo(() => formatted(contents, format), [contents, format]);
  const copy = useMutation({
    mutationFn: () => navigator.clipboard.writeText(format === 'hex' ? hexOf(contents.bytes) : contents.text),
  });
  return (
    <section aria-labelledby={id}>
      <header className="row">
        <h3 id={id}>{title}</h3>
        <span className="muted grow">{formatBytes(excerpt.sizeBytes)}</span>
        <div className="segments">
          {formats.map((each) => (
            <button
              key={each}
              type="button"
              className="button small"
              aria-pressed={each === format}
              onClick={() => setFormat(each)}
            >
              {FORMAT_NAMES[each]}
            </button>
          ))}
        </div>
        {!contents.isCut && (
          <button type="button" className="button small" onClick={() => copy.mutate()}>
            {copy.isSuccess ? <Check /> : <Copy />} {copy.isError ? 'Cannot copy' : 'Copy'}
          </button>
        )}
        <a className="button small" href={downloadHref} download>
          <Download /> Download
        </a>
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <pre className={`contents ${format}`} tabIndex={0}>
        {body}
      </pre>
      {contents.isCut && (
        <p className="muted">
          This is the first {formatBytes(contents.bytes.length)}. Download it for the whole.
        </p>
      )}
    </section>
  );
}

function formatted({ bytes, text }: Contents, format: Format) {
  if (format === 'hex') return hexDump(bytes);
  if (format === 'text') return <Visible text={text} keepsLines />;
  return prettyJson(text).map(({ kind, text: token }, index) =>
    kind === 'layout' ? (
      token
    ) : (
      <span key={index} className={`json-${kind}`}>
        <Visible text={token} />
      </span>
    ),
  );
}
