import { printable, UNPRINTABLE } from '@tailrace/errors';

const UNPRINTABLE_RUN = new RegExp(`((?:${UNPRINTABLE.source})+)`, 'u');
const RUN_WITHIN_LINE = new RegExp(`((?:(?!\\n)${UNPRINTABLE.source})+)`, 'u');

/** Somebody else's text. Characters that would hide or reorder something are shown as marked escapes. */
export function Visible({ text, keepsLines = false }: { text: string; keepsLines?: boolean }) {
  const parts = text.split(keepsLines ? RUN_WITHIN_LINE : UNPRINTABLE_RUN).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <span key={index} className="escape">
        {printable(part).replaceAll('\\u000a', '\\n').replaceAll('\\u000d', '\\r')}
      </span>
    ),
  );
  return <bdi dir="ltr">{parts}</bdi>;
}
