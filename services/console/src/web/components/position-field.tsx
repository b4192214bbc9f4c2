import type { ChangeEvent } from 'react';
import { formatTime } from '../format.js';
import { Field } from './form.js';

export type PositionKind = 'earliest' | 'latest' | 'offset' | 'time';

interface PositionFieldProps {
  kind: PositionKind;
  /** An offset, or a time that is local or ends in `Z`. */
  at: string;
  onChange(at: string): void;
}

/** For the kinds of position that need more said. */
export function PositionField({ kind, at, onChange }: PositionFieldProps) {
  const input = {
    required: true,
    onChange: (event: ChangeEvent<HTMLInputElement>) => onChange(event.target.value),
  };
  if (kind === 'offset') return <Field label="Offset" type="number" min={0} value={at} {...input} />;
  if (kind !== 'time') return null;
  const local = at.endsWith('Z') ? formatTime(Date.parse(at)).slice(0, 19).replace(' ', 'T') : at;
  return (
    <Field
      label="Local time"
      type="datetime-local"
      step={1}
      max="9999-12-31T23:59"
      value={local}
      {...input}
    />
  );
}

export function positionOf(kind: 'offset' | 'time', at: string) {
  return kind === 'offset' ? { offset: Number(at) } : { timestamp: Math.max(0, Date.parse(at)) };
}
