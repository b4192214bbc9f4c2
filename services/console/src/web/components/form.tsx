import { Search } from 'lucide-react';
import { type ComponentProps, type ReactNode, type SyntheticEvent, useEffect, useId, useRef } from 'react';

/** A form's `onSubmit`, which reads fields by name. */
export function submitted(use: (field: (name: string) => string) => void) {
  return (event: SyntheticEvent<HTMLFormElement>) => {
    event.preventDefault();
    const fields = new FormData(event.currentTarget);
    use((name) => String(fields.get(name) ?? ''));
  };
}

export function Field({
  label,
  hint,
  ...input
}: { label: string; hint?: ReactNode } & ComponentProps<'input'>) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <input
        id={id}
        aria-describedby={hint ? `${id}-hint` : undefined}
        autoComplete="off"
        spellCheck={false}
        {...input}
      />
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

interface SearchBoxProps {
  label: string;
  value: string;
  onChange(value: string): void;
}

/** The key `/` goes to it. */
export function SearchBox({ label, value, onChange }: SearchBoxProps) {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      if (event.key !== '/' || (event.target as Element).closest('input, textarea, select, dialog')) return;
      event.preventDefault();
      input.current?.focus();
    };
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, []);
  return (
    <div className="search">
      <Search />
      <input
        ref={input}
        type="search"
        aria-label={label}
        aria-keyshortcuts="/"
        placeholder={label}
        spellCheck={false}
        value={value}
        onChange={(event) => onChange(event.target.value)}
      />
      <kbd aria-hidden>/</kbd>
    </div>
  );
}

/** The items whose name holds what was typed in a `SearchBox`, in any case. */
export function matching<T>(items: readonly T[], search: string, nameOf: (item: T) => string): readonly T[] {
  const wanted = search.trim().toLowerCase();
  return wanted === '' ? items : items.filter((item) => nameOf(item).toLowerCase().includes(wanted));
}
